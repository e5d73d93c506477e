# The two-column frame in a stock OpenSees, whose left column is a Seam node. Units: N, m, kg, s.
# It reads the node's HOST:PORT from standard input. With the argument "whole" it needs no node.
model basic -ndm 1 -ndf 1
node 1 0.0
node 2 0.0 -mass 7000.0
node 3 0.0 -mass 3500.0
fix 1 1

if {"whole" in $argv} {
  uniaxialMaterial Steel01 1 7000.0 5e5 0.02
  element zeroLength 1 1 2 -mat 1 -dir 1
} else {
  if {[gets stdin address] < 0} { error "Seam printed no address" }
  lassign [split $address :] host port
  element genericClient 1 -node 2 -dof 1 -server $port $host -noRayleigh
}
uniaxialMaterial Elastic 2 1e6
uniaxialMaterial Elastic 3 3.5e5
element zeroLength 2 1 3 -mat 2 -dir 1
element zeroLength 3 2 3 -mat 3 -dir 1
rayleigh 1.0 0.0 0.0 0.0

# Five seconds of shaking at 2 Hz and 3 m/s2, and five of rest.
timeSeries Trig 1 0.0 5.0 0.5 -factor 3.0
pattern UniformExcitation 1 1 -accel 1

constraints Plain
numberer RCM
system BandGeneral
test NormDispIncr 1e-12 20
algorithm Newton
integrator Newmark 0.5 0.25
analysis Transient

set peak 0.0
for {set step 0} {$step < 2000} {incr step} {
  if {[analyze 1 0.005] != 0} { error "No convergence at t = [getTime]" }
  set peak [expr {max($peak, abs([nodeDisp 2 1]))}]
}
puts stdout [format "Left column: peak %.9f m, residual %.9f m" $peak [nodeDisp 2 1]]
wipe
