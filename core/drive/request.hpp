#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/signals/record.hpp"
#include "core/units.hpp"

namespace seam {

/// A test as the flags of `seam drive` give it. docs/drive.md explains each.
struct DriveRequest {
  std::optional<std::string> sine;
  std::optional<std::string> sweep;
  std::optional<std::string> noise;
  bool cyclic = false;
  std::optional<std::filesystem::path> table;
  std::optional<std::filesystem::path> record;

  std::optional<std::string> amplitude;
  std::optional<std::int64_t> cycles;
  std::optional<double> period;
  std::optional<double> duration;
  std::optional<std::string> column;
  RecordOptions record_options;
  std::optional<double> scale;
  std::optional<double> pga;

  std::vector<std::string> dofs;
  std::vector<std::string> inputs;
  std::optional<double> hold;
  std::optional<double> step;
  std::optional<std::int64_t> seed;

  bool names_a_history() const { return sine || sweep || noise || cyclic || table || record; }
  /// Throws Error (input) for two histories at once, a flag that the history would ignore, or a
  /// number out of range.
  void check() const;
};

struct Quantity {
  double in_si = 0.0;
  std::optional<Dimension> dimension;  ///< Nothing for a bare number.
};

/// Reads numbers with optional units, such as "5mm,10mm" or "0.5:10Hz". A unit also serves the bare
/// numbers before it. Throws Error (input), naming `flag`.
std::vector<Quantity> parse_quantities(std::string_view flag, std::string_view text,
                                       char separator);

}  // namespace seam
