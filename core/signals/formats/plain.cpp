#include <algorithm>

#include "core/dynamics/vectors.hpp"
#include "core/error.hpp"
#include "core/files/cells.hpp"
#include "core/signals/formats/formats.hpp"
#include "core/signals/formats/parsing.hpp"
#include "core/signals/record.hpp"
#include "core/signals/sampling.hpp"

namespace seam {
namespace {

/// Acceleration never rises nearly throughout. A few faults in time are left to be named later.
bool rises_like_time(const std::vector<double>& values) {
  std::size_t rises = 0;
  std::size_t falls = 0;
  for (std::size_t i = 1; i < values.size(); ++i) {
    rises += values[i] > values[i - 1];
    falls += values[i] < values[i - 1];
  }
  return rises > 0 && 20 * rises >= values.size() && falls <= rises / 20;
}

bool counts_rows(const Column& column) {
  const std::vector<double>& values = column.values;
  if (column.unit || values.size() < 3) return false;
  return std::ranges::adjacent_find(values, [](double a, double b) { return b != a + 1.0; }) ==
         values.end();
}

/// The mean square of the differences between neighbours.
double roughness(const std::vector<double>& values) {
  double sum = 0.0;
  for (std::size_t i = 1; i < values.size(); ++i) {
    sum += (values[i] - values[i - 1]) * (values[i] - values[i - 1]);
  }
  return sum / static_cast<double>(values.size());
}

/// The numbers in reading order, if they are one series and not a component in each column. A
/// motion is smoother in its true order.
std::optional<std::vector<double>> series_across_lines(const Table& table) {
  std::vector<double> series;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    for (const Column& column : table.columns) {
      if (row < column.values.size()) series.push_back(column.values[row]);
    }
  }
  double down_the_columns = 0.0;
  for (const Column& column : table.columns) down_the_columns += roughness(column.values);
  down_the_columns /= static_cast<double>(table.columns.size());
  // Noise is as rough one way as the other, but ground motion has no more than three components.
  const double margin = table.columns.size() > 3 ? 1.2 : 0.8;
  if (table.rows() > 2 && roughness(series) > margin * down_the_columns) return std::nullopt;
  return series;
}

/// Some programs write the count and the step above the values. Read as motion, a count would be
/// the peak.
void refuse_leading_count(const Table& table, const std::vector<double>& values) {
  constexpr std::size_t most_leading = 2;
  for (std::size_t i = 0; i < most_leading && values.size() > 20; ++i) {
    const double others = static_cast<double>(values.size()) - values[i];
    if ((others == 1.0 || others == 2.0) &&
        largest_magnitude(std::span(values).subspan(i + 1)) < values[i]) {
      throw Error(ErrorKind::input,
                  "{} starts with {}, which seems to be its count of values. Remove all that is "
                  "not acceleration.",
                  table.file.string(), values[i]);
    }
  }
}

const Column* time_column(const Table& table) {
  if (const Column* named = table.time()) return named;
  const Column& first = table.columns.front();
  if (table.columns.size() == 1 || first.unit) return nullptr;
  const bool all_rise = std::ranges::all_of(
      table.columns, [](const Column& column) { return rises_like_time(column.values); });
  return rises_like_time(first.values) && (!all_rise || table.columns.size() == 2) ? &first
                                                                                   : nullptr;
}

std::string title_of(const Table& table) {
  for (const std::string& note : table.notes) {
    const std::size_t start = note.find_first_not_of("#%-=,;\" \t");
    if (start != std::string::npos) {
      return join_title({note.substr(start, note.find_last_not_of(",;\" \t") + 1 - start)});
    }
  }
  return table.file.filename().string();
}

std::vector<Channel> channels_in_columns(Table& table, const Column* time) {
  std::optional<Sampling> sampling;
  if (time != nullptr && !counts_rows(*time)) sampling = sampling_of(table, *time);
  if (sampling && !time->unit && sampling->step > 1.0) {
    throw Error(ErrorKind::input,
                "{}: time advances by {:g} a row, too much for seconds. Put a header above it with "
                "the unit, such as 'time_ms'.",
                table.file.string(), sampling->step);
  }
  if (sampling) sampling->keep_short_intervals(most_record_points / table.columns.size());
  std::vector<Channel> channels;
  for (Column& column : table.columns) {
    if (&column == time ||
        (&column == &table.columns.front() && time != nullptr && counts_rows(column)))
      continue;
    Channel channel{column.header, other_quantity_in(column.name), column.unit};
    if (sampling) channel.step = sampling->step;
    channel.values =
        sampling ? sampling->evenly(std::move(column.values)) : std::move(column.values);
    channels.push_back(std::move(channel));
  }
  if (channels.empty()) {
    throw Error(ErrorKind::input, "{} holds time alone; expected a column of acceleration too.",
                table.file.string());
  }
  return channels;
}

}  // namespace

RecordFile read_plain_record(const std::filesystem::path& file) {
  Table table = read_table(file, LastRow::may_be_short);
  const Column* time = time_column(table);
  if (time == nullptr) table.refuse_empty_row();
  const bool names_units =
      std::ranges::any_of(table.columns, [](const Column& c) { return c.unit.has_value(); });
  if (time == nullptr && table.columns.size() > 1 && !names_units) {
    if (auto series = series_across_lines(table)) {
      refuse_leading_count(table, *series);
      return {"several values a line", {{.title = title_of(table), .values = *std::move(series)}}};
    }
  }
  if (table.columns.size() == 1) refuse_leading_count(table, table.columns.front().values);
  // Columns must be whole: reading them so names the line that is not.
  if (table.columns.back().values.size() != table.rows()) read_table(file);
  RecordFile record{"columns", channels_in_columns(table, time)};
  const std::string title = title_of(table);
  for (Channel& channel : record.channels) {
    channel.title = record.channels.size() == 1 ? title : join_title({title, channel.title});
  }
  return record;
}

}  // namespace seam
