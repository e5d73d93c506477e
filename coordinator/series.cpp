#include "coordinator/series.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/files/table.hpp"
#include "core/names.hpp"

namespace seam {
namespace {

/// A step count times a step misses the time that a table gives by a few parts in 1e16.
double rounding(double time) { return 1e-12 * std::abs(time); }

const Column& value_column(const Field& field, const Table& table) {
  if (const auto name = field.find("column")) return table.at(name->text());
  if (table.columns.size() != 2) {
    field.fail(fmt::format("{} has the columns {}. Choose one with column = \"NAME\".",
                           table.file.string(), list_names(names_of(table.columns))));
  }
  return table.columns[table.time() == table.columns.data() ? 1 : 0];
}

}  // namespace

Series::Series(const Field& field, Dimension dimension) : file_(field.at("table").path()) {
  const Table table = read_table(file_);
  if (table.time() == nullptr || table.rows() == 0) {
    field.at("table").reject("a table with a time column, such as time_s, and at least one row");
  }
  times_ = table.in_si(*table.time(), dimension::time);
  const auto turn = std::ranges::adjacent_find(times_, std::greater<>());
  if (turn != times_.end()) {
    throw Error(ErrorKind::input, "{}: time goes back from {} s to {} s. Sort the rows by time.",
                file_.string(), turn[0], turn[1]);
  }
  values_ = table.in_si(value_column(field, table), dimension);
  if (const auto scale = field.find("scale")) {
    const double factor = scale->number();
    for (double& value : values_) value *= factor;
  }
  if (const auto hold = field.find("hold")) holds_ = hold->boolean();
}

bool Series::covers(double time) const {
  return time + rounding(time) >= times_.front() && time - rounding(time) <= times_.back();
}

double Series::at(double time) const {
  const std::size_t next = std::ranges::upper_bound(times_, time + rounding(time)) - times_.begin();
  if (next == 0) return values_.front();
  if (next == times_.size() || holds_) return values_[next - 1];
  return std::lerp(values_[next - 1], values_[next],
                   (time - times_[next - 1]) / (times_[next] - times_[next - 1]));
}

}  // namespace seam
