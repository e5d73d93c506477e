// The California Strong Motion Instrumentation Program's Volume 2 files, and evenly sampled
// Volume 1 files. Each channel has a header and then blocks of values in fixed fields, announced as
//
//   3251 POINTS OF ACCEL DATA EQUALLY SPACED AT  .020 SEC.  (UNITS: CM/SEC/SEC)
//   12000 points of accel data equally spaced at  .005 sec, in cm/sec2. (8f10.6)
//   13200 Accelerogram points at 200 pts/sec in units of g.       Format: (8f9.6)

#include "core/files/cells.hpp"
#include "core/names.hpp"
#include "core/signals/formats/parsing.hpp"

namespace seam {
namespace {

constexpr std::size_t usual_width = 10;

bool starts_channel(std::string_view lower) {
  return trim(lower).starts_with("corrected accelerogram") ||
         trim(lower).starts_with("uncorrected accelerogram");
}

/// The block that a line in lower case announces, without its values.
std::optional<Channel> announced_by(std::string_view line) {
  if (!leading_number(line)) return std::nullopt;
  if (contains(line, "data equally spaced at")) {
    const std::string_view unit = text_after(line, contains(line, "units:") ? "units:" : " in ");
    return Channel{.other_quantity = other_quantity_in(line),
                   .unit = leading_unit(unit),
                   .step = leading_number(text_after(line, "spaced at"))};
  }
  const auto rate = leading_number(text_after(line, "accelerogram points at"));
  if (!rate) return std::nullopt;
  const std::string_view unit = text_after(line, "units of");
  return Channel{.unit = unit.starts_with("g/10")
                             ? Unit{0.1 * standard_gravity, dimension::acceleration}
                             : leading_unit(unit),
                 .step = 1.0 / *rate};
}

/// The third line names the event, and the station stands above "Chan  1:  90 Deg".
std::string title_in(const std::vector<std::string>& header) {
  constexpr std::size_t name_columns = 40;
  for (std::size_t i = 3; i < header.size(); ++i) {
    if (lower_case(header[i]).starts_with("chan")) {
      return join_title({header[2].substr(0, header[2].find("    ")),
                         header[i - 1].substr(0, name_columns), header[i]});
    }
  }
  return header.empty() ? "" : join_title({header[0]});
}

}  // namespace

bool is_csmip(Head head) {
  return (starts_channel(head[0]) && any_line_contains(head, "chan ")) ||
         any_line_contains(head, "points of accel data equally spaced at");
}

std::vector<Channel> read_csmip(LineReader& lines) {
  std::vector<Channel> channels;
  std::vector<std::string> header;
  bool awaits_acceleration = true;
  while (const auto line = lines.next()) {
    const std::string lower = lower_case(*line);
    if (starts_channel(lower) && !awaits_acceleration) {
      header.clear();
      awaits_acceleration = true;
    }
    std::optional<Channel> block = announced_by(lower);
    if (!block) {
      if (awaits_acceleration && header.size() < 20) header.emplace_back(*line);
      if (!awaits_acceleration && leading_number(lower).value_or(0.0) != 0.0) {
        lines.fail(
            "values stand outside any block: the file is cut short here, or holds more values than "
            "its header says.");
      }
      continue;
    }
    block->values = read_values(lines, leading_number(lower), field_width(lower, usual_width));
    if (!block->other_quantity.empty()) continue;
    block->title = title_in(header);
    channels.push_back(*std::move(block));
    awaits_acceleration = false;
  }
  if (awaits_acceleration) {
    lines.fail(
        "a channel has a header but no evenly spaced acceleration: the file is cut short, or is "
        "an early Volume 1 file. Give the whole V2 file.");
  }
  return channels;
}

}  // namespace seam
