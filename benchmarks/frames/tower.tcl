# examples/tower with linear dampers, whole.
source [file join [file dirname [info script]] .. embedded timed.tcl]
model basic -ndm 3 -ndf 6
proc joint {floor x y} { expr {1 + 100 * $floor + 10 * $x + $y} }
geomTransf Linear 1 1 0 0
geomTransf Linear 2 0 0 1
set beam {0.0248 200e9 77e9 4.0e-6 2.38e-3 1.13e-4 2}
set tag 0
for {set f 0} {$f <= 45} {incr f} {
  set column [expr {$f <= 20 ? {0.15 200e9 77e9 2.11e-2 1.41e-2 1.41e-2 1}
                             : {0.0861 200e9 77e9 8.14e-3 5.45e-3 5.45e-3 1}}]
  for {set x 0} {$x < 10} {incr x} {
    for {set y 0} {$y < 10} {incr y} {
      set here [joint $f $x $y]
      node $here [expr {6.0 * $x}] [expr {6.0 * $y}] [expr {3.5 * $f}]
      if {$f == 0} { fix $here 1 1 1 1 1 1; continue }
      mass $here 17500 17500 17500 0 0 0
      element elasticBeamColumn [incr tag] [expr {$here - 100}] $here {*}$column
      if {$x > 0} { element elasticBeamColumn [incr tag] [expr {$here - 10}] $here {*}$beam }
      if {$y > 0} { element elasticBeamColumn [incr tag] [expr {$here - 1}] $here {*}$beam }
    }
  }
}
set w1 [expr {2 * acos(-1) / 5.0}]
set w2 [expr {2 * acos(-1) / 1.0}]
rayleigh [expr {0.04 * $w1 * $w2 / ($w1 + $w2)}] 0 [expr {0.04 / ($w1 + $w2)}] 0
uniaxialMaterial Elastic 1 2e8 2e6
foreach f {5 10 20 30} {
  element zeroLength [incr tag] [joint [expr {$f - 1}] 4 4] [joint $f 4 4] -mat 1 -dir 1
}
timed_run [joint 45 4 4]
