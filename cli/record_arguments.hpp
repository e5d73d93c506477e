#pragma once

#include "cli/command_line.hpp"
#include "core/signals/record.hpp"

namespace seam {

/// The options of every command that reads a record.
inline std::vector<Argument> record_arguments(RecordOptions& options) {
  return {
      {"--record-units", &options.units, "g, m/s2, cm/s2, ..., if the record does not say", "UNIT"},
      {"--record-step", &options.step, "Seconds between samples, if the record does not say", "S"},
      {"--channel", &options.channel, "Which channel, from 1, if the record has several", "N"},
  };
}

}  // namespace seam
