#include "core/drive/request.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/files/cells.hpp"

namespace seam {
namespace {

void allow_only_with(bool given, std::string_view flag, bool applies, std::string_view history) {
  if (given && !applies) {
    throw Error(ErrorKind::input, "{} goes with {}, and would have no effect here. Leave it out.",
                flag, history);
  }
}

template <typename Number>
void require_positive(const std::optional<Number>& value, std::string_view flag) {
  if (value && *value <= 0)
    throw Error(ErrorKind::input, "{} is {}; expected a number above 0.", flag, *value);
}

}  // namespace

void DriveRequest::check() const {
  if (sine.has_value() + sweep.has_value() + noise.has_value() + cyclic + table.has_value() +
          record.has_value() >
      1) {
    throw Error(ErrorKind::input,
                "Give only one of --sine, --sweep, --noise, --cyclic, --table and --record. For "
                "several tests, drive several times: seam train reads many tables at once.");
  }
  allow_only_with(amplitude.has_value(), "--amplitude", !table && !record,
                  "--sine, --sweep, --noise or --cyclic");
  allow_only_with(cycles.has_value(), "--cycles", sine || cyclic, "--sine or --cyclic");
  allow_only_with(period.has_value(), "--period", cyclic, "--cyclic");
  allow_only_with(duration.has_value(), "--duration", !cyclic && !table && !cycles,
                  "--sweep, --noise, --record, or --sine without --cycles");
  allow_only_with(column.has_value(), "--column", table.has_value(), "--table");
  allow_only_with(scale.has_value(), "--scale", (table || record) && !pga,
                  "--table, or --record without --pga");
  allow_only_with(pga || record_options.units || record_options.step || record_options.channel,
                  "Each of --pga, --record-units, --record-step and --channel", record.has_value(),
                  "--record");
  require_positive(cycles, "--cycles");
  require_positive(period, "--period");
  require_positive(duration, "--duration");
  require_positive(pga, "--pga");
  require_positive(hold, "--hold");
  require_positive(step, "--step");
}

std::vector<Quantity> parse_quantities(std::string_view flag, std::string_view text,
                                       char separator) {
  std::vector<std::string_view> items;
  split_cells(text, separator, items);
  if (items.empty()) items.emplace_back();
  std::vector<Quantity> quantities(items.size());
  std::optional<Unit> unit;
  for (std::size_t i = items.size(); i-- > 0;) {
    const std::size_t end =
        std::min(items[i].find_first_not_of("0123456789+-.eE"), items[i].size());
    const std::optional<double> number = parse_number(items[i].substr(0, end));
    if (end < items[i].size()) unit = parse_unit(trim(items[i].substr(end)));
    if (!number || (end < items[i].size() && !unit)) {
      throw Error(
          ErrorKind::input,
          "{}: cannot read {}; expected a number, perhaps with a unit, such as 2.5 or 15mm.", flag,
          excerpt(items[i]));
    }
    quantities[i] = unit ? Quantity{*number * unit->in_si, unit->dimension} : Quantity{*number};
  }
  return quantities;
}

}  // namespace seam
