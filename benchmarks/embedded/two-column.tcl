# examples/two-column, whole.
source [file join [file dirname [info script]] timed.tcl]
model basic -ndm 1 -ndf 1
node 1 0
node 2 0 -mass 7000
node 3 0 -mass 3500
fix 1 1
uniaxialMaterial Steel01 1 7000 5e5 0.02
uniaxialMaterial Elastic 2 1e6
uniaxialMaterial Elastic 3 3.5e5
element zeroLength 1 1 2 -mat 1 -dir 1
element zeroLength 2 1 3 -mat 2 -dir 1
element zeroLength 3 2 3 -mat 3 -dir 1
rayleigh 1.0 0 0 0
timed_run 2
