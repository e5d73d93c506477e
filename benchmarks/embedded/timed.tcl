# Shakes the model along x, records one node, and prints the seconds a step after the first.
lassign $argv record record_step step steps results numberer system algorithm

proc timed_run {node} {
  global record record_step step steps results numberer system algorithm
  timeSeries Path 9 -dt $record_step -filePath $record
  pattern UniformExcitation 9 1 -accel 9
  recorder Node -file $results -precision 12 -node $node -dof 1 disp
  constraints Plain
  numberer $numberer
  system $system
  test NormUnbalance 1e-2 100
  algorithm {*}$algorithm
  integrator Newmark 0.5 0.25
  analysis Transient
  if {[analyze 1 $step] != 0} return
  set start [clock microseconds]
  if {[analyze [expr {$steps - 1}] $step] != 0} return
  puts "seconds_per_step [expr {1e-6 * ([clock microseconds] - $start) / ($steps - 1)}]"
  wipe
}
