# hinged.toml, whole.
source [file join [file dirname [info script]] .. embedded timed.tcl]
model basic -ndm 2 -ndf 3
geomTransf Linear 1
uniaxialMaterial Steel01 1 8e5 4e9 0.003
set tag 0
for {set f 0} {$f <= 20} {incr f} {
  for {set x 0} {$x <= 5} {incr x} {
    set here [expr {100 * $f + 10 * $x + 1}]
    node $here [expr {6.0 * $x}] [expr {4.0 * $f}]
    if {$f == 0} { fix $here 1 1 1; continue }
    mass $here 5e4 5e4 0
    element elasticBeamColumn [incr tag] [expr {$here - 100}] $here 0.06 200e9 4e-3 1
    if {$x == 0} continue
    foreach joint [list [expr {$here - 10}] $here] end [list [expr {$here + 1}] [expr {$here + 2}]] {
      node $end {*}[nodeCoord $joint]
      equalDOF $joint $end 1 2
      element zeroLength [incr tag] $joint $end -mat 1 -dir 6
    }
    element elasticBeamColumn [incr tag] [expr {$here + 1}] [expr {$here + 2}] 0.02 200e9 2e-3 1
  }
}
set w1 [expr {2 * acos(-1) / 3.0}]
set w2 [expr {2 * acos(-1) / 0.6}]
rayleigh [expr {0.04 * $w1 * $w2 / ($w1 + $w2)}] 0 [expr {0.04 / ($w1 + $w2)}] 0
timed_run 2001
