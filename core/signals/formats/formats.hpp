#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/signals/record.hpp"
#include "core/units.hpp"

namespace seam {

/// One series of a record file, with no more than the file says of it.
struct Channel {
  std::string title;
  /// What the file calls it, if that is not acceleration: "velocity" or "displacement".
  std::string other_quantity;
  std::optional<Unit> unit;
  std::optional<double> step;
  std::vector<double> values;
};

struct RecordFile {
  std::string format;
  std::vector<Channel> channels;  ///< At least one.
};

/// Columns of numbers, with or without time and a header, or one series that runs on from line to
/// line.
RecordFile read_plain_record(const std::filesystem::path& file);

/// "velocity" or "displacement" if `label` names one of them and not acceleration; else empty.
std::string other_quantity_in(std::string_view label);

}  // namespace seam
