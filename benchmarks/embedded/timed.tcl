# Shakes the model along x, and prints the seconds a step after the first. It records one node's
# displacement and, if "all" is wanted, every motion and force too.
lassign $argv record record_step step steps results numberer system algorithm wanted

proc timed_run {node} {
  global record record_step step steps results numberer system algorithm wanted
  timeSeries Path 9 -dt $record_step -filePath $record
  pattern UniformExcitation 9 1 -accel 9
  recorder Node -file $results -precision 12 -node $node -dof 1 disp
  if {$wanted eq "all"} {
    foreach quantity {disp vel accel} {
      recorder Node -file $results.$quantity -precision 17 -node {*}[lrange [getNodeTags] 1 end] \
        -dof 1 $quantity
    }
    recorder Element -file $results.force -precision 17 -ele {*}[getEleTags] basicForce
  }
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
