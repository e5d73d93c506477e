# Runs a user's OpenSees script, and then the routines that Seam sends.
#
# interpreter.hpp gives the protocol. worker.py does the same for Python.
# Usage: OpenSees worker.tcl REQUESTS REPLIES SCRIPT LIBRARY

namespace eval ::seam {
  namespace eval original {}
  lassign $::argv requests replies file library
  # Without a locale Tcl takes all text for Latin-1, and a byte-order mark for a command.
  set file [encoding convertfrom utf-8 [encoding convertto $file]]
  encoding system utf-8
  set ::argv {}
  set ::argc 0
  set ::argv0 $file
  set requests [open $requests rb]
  set replies [open $replies wb]
  set notes {}
  set wipe_is_due 0
  set has_ended 0

  # Puts `replacement` in the place of a command while the script runs.
  proc replace {name args} {
    if {[namespace which original::$name] ne ""} { rename original::$name {} }
    rename ::$name original::$name
    interp alias {} ::$name {} {*}$args
  }

  proc watched {name args} {
    variable notes
    set is_dynamic [expr {$name eq "analyze" && [llength $args] > 1}]
    set result [expr {$is_dynamic ? 0 : [uplevel 1 [list ::seam::original::$name {*}$args]]}]
    set words [expr {$name eq "pattern" ? [lrange $args 0 1] : $args}]
    lappend notes [join [list $name [expr {$result eq "" ? 0 : $result}] {*}$words] \t]
    if {$is_dynamic} end_script
    return $result
  }

  proc end_script {{status 0}} {
    variable has_ended [expr {$status == 0}]
    error "exit $status"
  }

  # A script's last `wipe` must not end the model, so each waits for the next `model`.
  proc wipe_later {} {
    variable wipe_is_due [llength [getNodeTags]]
    if {!$wipe_is_due} original::wipe
  }

  proc begin_model {args} {
    variable wipe_is_due
    if {$wipe_is_due} {
      original::wipe
      variable notes {}
      set wipe_is_due 0
    }
    original::model {*}$args
    # Each `model` makes this command anew.
    replace pattern ::seam::watched pattern
  }

  proc run_script {} {
    variable file
    variable notes
    variable has_ended
    foreach name [list analyze constraints numberer system {*}[info commands modalDamping*]] {
      replace $name ::seam::watched $name
    }
    foreach name {exit quit} { replace $name ::seam::end_script }
    replace wipe ::seam::wipe_later
    replace model ::seam::begin_model
    if {[catch {uplevel #0 [list source $file]} message options] && !$has_ended} {
      set trace [dict get $options -errorinfo]
      error [string range $trace 0 [string last "    invoked from within\n\"source " $trace]-1]
    }
    encoding convertto utf-8 [join $notes \n]
  }

  # Routines live among the original commands, and so find those before the script's own.
  proc perform {action routine body} {
    switch $action {
      0 { list 0 [run_script] }
      1 { list 0 [proc original::routine$routine x [encoding convertfrom utf-8 $body]] }
      2 {
        binary scan $body d* values
        list 0 [binary format d* [original::routine$routine $values]]
      }
      3 {
        set code [catch fork_and_wait]
        if {$code == 0} { list 0 {} } else { list 2 [expr {$code - 1000}] }
      }
      4 vanish
    }
  }

  proc reply {kind body} {
    variable replies
    chan puts -nonewline $replies [binary format nna* $kind [string length $body] $body]
    flush $replies
  }

  proc serve {} {
    variable requests
    while {[binary scan [read $requests 12] nnn action routine size] == 3} {
      if {[catch {perform $action $routine [read $requests $size]} result]} {
        set result [list 1 [encoding convertto utf-8 $result]]
      }
      reply {*}$result
    }
    vanish
  }

  # This must come before the script, whose `model` takes the name `load` for nodal loads.
  if {[catch {load $library Seam} message]} {
    reply 1 $message
    exit
  }
  reply 0 {}
  serve
}
