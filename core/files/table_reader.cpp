#include <algorithm>
#include <cmath>
#include <set>

#include <spdlog/spdlog.h>

#include "core/error.hpp"
#include "core/files/line_reader.hpp"
#include "core/files/table_layout.hpp"

namespace seam {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::size_t most_numbers = 500'000'000;
constexpr std::size_t numbers_to_foresee_size = 20'000;

/// Read as decimals, "321", "1,468", "24,679" would be large whole numbers among small fractions.
bool has_thousands_separators(const std::vector<double>& values) {
  std::size_t fractions = 0;
  std::size_t of_three_digits = 0;
  double greatest_fraction = 0.0;
  double greatest_whole = 0.0;
  for (const double value : values) {
    const double size = std::abs(value);
    const double thousandths = std::round(1000.0 * size);
    if (size >= 1000.0 || (size > 0.0 && size < 1.0) || thousandths / 1000.0 != size) return false;
    double& greatest = size == std::floor(size) ? greatest_whole : greatest_fraction;
    greatest = std::max(greatest, size);
    fractions += size != std::floor(size);
    of_three_digits += static_cast<int>(thousandths) % 10 != 0;
  }
  return fractions >= 10 && 2 * of_three_digits > fractions &&
         greatest_whole > 1.5 * greatest_fraction;
}

/// Reads the rows below the header. Whatever could shorten or shift a column is an error.
class RowReader {
 public:
  RowReader(const std::filesystem::path& file, LastRow last_row)
      : layout_(find_table_layout(file)), lines_(file), last_row_(last_row) {
    table_ = {.file = file, .has_header = layout_.has_header, .notes = layout_.notes};
    for (std::size_t i = 0; i < layout_.columns.size(); ++i) {
      if (layout_.holds_numbers[i]) {
        table_.columns.push_back(layout_.columns[i]);
        positions_.push_back(i);
      } else {
        table_.left_out.push_back(layout_.columns[i].header);
      }
    }
    if (positions_.empty()) fail_as_empty();
    row_.resize(positions_.size());
    for (const std::string& note : layout_.notes) {
      split_cells(note, layout_.dialect.separator, cells_);
      if (!cells_.empty() && is_label(cells_[0])) note_labels_.emplace(cells_[0]);
    }
  }

  Table read() && {
    const bool may_be_plain = positions_.back() + 1 == positions_.size();
    while (const auto line = lines_.next()) {
      if (lines_.number() <= layout_.lines_above) continue;
      const bool is_plain = may_be_plain && parse_plain_row(*line, layout_.dialect, row_);
      const std::string_view row = is_plain ? *line : with_whole_cells(*line);
      if (!is_plain && !parse_other(without_comment(row))) continue;
      if (lines_.lacks_line_end()) check_last_number(row);
      append_row();
    }
    if (table_.rows() == 0) fail_as_empty();
    refuse_clock_as_text();
    refuse_thousands_separators();
    drop_row_numbers();
    if (layout_.passed_over > 0) {
      spdlog::warn("{}:{}: this line, between the header and the numbers, is taken for a note.",
                   table_.file.string(), layout_.passed_over);
    }
    if (first_footnote_line_ > 0) {
      spdlog::warn("{}:{}: the numbers end before this line, which is taken for a note.",
                   table_.file.string(), first_footnote_line_);
    }
    return std::move(table_);
  }

 private:
  [[noreturn]] void fail_at(std::size_t line, std::string_view message) const {
    throw Error(ErrorKind::input, "{}:{}: {}", table_.file.string(), line, message);
  }

  [[noreturn]] void fail_as_empty() const {
    throw Error(ErrorKind::input, "{} has no column of numbers.", table_.file.string());
  }

  /// `line`, and the lines after it over which its quoted cells run on.
  std::string_view with_whole_cells(std::string_view line) {
    if (!leaves_quote_open(without_comment(line))) return line;
    const std::size_t first = lines_.number();
    for (joined_ = line; leaves_quote_open(joined_); ++last_row_line_) {
      const auto next = lines_.number() < first + most_lines_in_cell ? lines_.next() : std::nullopt;
      if (!next || could_be_row(next->substr(0, closing_quote(*next)))) {
        fail_at(first,
                fmt::format(
                    "a quote opens a cell, and is not closed before {}. Close or remove it.",
                    next ? fmt::format("line {}, which could be a row", lines_.number())
                         : fmt::format("the file ends, or within {} lines", most_lines_in_cell)));
      }
      (joined_ += ' ') += *next;
    }
    return joined_;
  }

  bool could_be_row(std::string_view text) {
    split_cells(text, layout_.dialect.separator, cells_);
    return std::ranges::all_of(positions_, [&](std::size_t position) {
      return position < cells_.size() &&
             parse_number(cells_[position], layout_.dialect.decimal_mark);
    });
  }

  /// Returns whether the line is a row, which `row_` then holds.
  bool parse_other(std::string_view line) {
    split_cells(line, layout_.dialect.separator, cells_);
    if (cells_.empty()) {
      if (empty_row_ == 0 && line.find_first_of(",;|\t") != npos) empty_row_ = lines_.number();
      return false;
    }
    if (repeats_top(line)) return false;
    if (is_note(line)) {
      if (!trim(line).starts_with('#')) {
        if (first_footnote_line_ == 0) first_footnote_line_ = lines_.number();
        interrupt(
            fmt::format("{} stands among the rows of numbers. Remove it, or keep one table "
                        "in each file.",
                        excerpt(line)));
      }
      return false;
    }
    if (layout_.dialect.separator == ' ' && cells_.size() < layout_.columns.size()) {
      split_like(line, layout_.usual_row, cells_);
    }
    // A remark typed beside a row.
    while (layout_.dialect.separator != ' ' && cells_.size() > layout_.columns.size() &&
           (cells_.back().empty() || is_label(cells_.back()))) {
      cells_.pop_back();
    }
    const std::size_t needed = positions_.back() + 1;
    const bool is_short = cells_.size() < needed;
    if (cells_.size() > layout_.columns.size()) {
      lines_.fail(fmt::format("the row has {} cells; expected {}, as in the others.", cells_.size(),
                              layout_.columns.size()));
    }
    if (is_short) {
      const std::string message = fmt::format(
          "the row has {} of its {} cells: {} is empty, or the file is cut short. Fill in the "
          "value, or remove the row if it is the last.",
          cells_.size(), needed, excerpt(layout_.columns[cells_.size()].header));
      if (last_row_ == LastRow::whole || needed != positions_.size()) lines_.fail(message);
      for (std::size_t i = 0; i < cells_.size(); ++i) row_[i] = number_in(i);
      if (lines_.lacks_line_end()) check_last_number(line);
      append_row(cells_.size());
      interrupt(message);
      return false;
    }
    for (std::size_t i = 0; i < row_.size(); ++i) row_[i] = number_in(positions_[i]);
    return true;
  }

  bool is_note(std::string_view line) const {
    if (trim(line).starts_with('#')) return !marks_missing_value(cells_[0]);
    if (trim(line).size() > 2 && line.find_first_not_of("-=_ \t") == npos) return true;
    if (!is_label(cells_[0])) return false;
    // Such as "Max,10.1,25.3", set apart below the rows.
    if (layout_.holds_numbers[0] && table_.rows() > 0 &&
        lines_.number() > last_row_line_ + row_spacing_)
      return true;
    return layout_.dialect.separator == ' '
               ? cells_.size() != layout_.columns.size() || !holds_a_number()
               : !holds_a_number();
  }

  bool holds_a_number() const {
    return std::ranges::any_of(cells_, [&](std::string_view cell) {
      return parse_number(cell, layout_.dialect.decimal_mark).has_value();
    });
  }

  static bool is_label(std::string_view cell) {
    return !marks_missing_value(cell) && cell.find_first_of("0123456789+-.") != 0 &&
           !parse_number(cell);
  }

  /// Loggers write their header again above each block of rows, with notes whose values change.
  bool repeats_top(std::string_view line) const {
    if (!is_label(cells_[0])) return false;
    if (std::ranges::count(layout_.header_lines, trim(line)) > 0) return true;
    return layout_.holds_numbers[0] && note_labels_.contains(cells_[0]) &&
           !layout_.columns[0].header.starts_with(cells_[0]);
  }

  /// Notes a line that is a fault only if more rows follow.
  void interrupt(std::string message) {
    if (interruption_.empty()) {
      interruption_ = std::move(message);
      interrupted_line_ = lines_.number();
    }
  }

  double number_in(std::size_t position) {
    const std::string_view cell = cells_[position];
    if (const auto number = parse_number(cell, layout_.dialect.decimal_mark)) return *number;
    // A file that starts with whole numbers shows its decimal mark late.
    if (const auto number = parse_number(cell, ',');
        number && layout_.dialect.separator != ',' && all_whole_so_far()) {
      layout_.dialect.decimal_mark = ',';
      return *number;
    }
    const std::string column = excerpt(layout_.columns[position].header);
    if (marks_missing_value(cell)) {
      lines_.fail(
          fmt::format("{} is {}; expected a number. Fill in the value, or cut the file there.",
                      column, cell.empty() ? "empty" : excerpt(cell)));
    }
    lines_.fail(fmt::format(
        "{} is {}; expected a finite number with a decimal {}, and no unit, brackets or thousands "
        "separator.",
        column, excerpt(cell), layout_.dialect.decimal_mark == ',' ? "comma" : "point"));
  }

  bool all_whole_so_far() const {
    const auto is_whole = [](double value) { return value == std::floor(value); };
    return std::ranges::all_of(row_, is_whole) &&
           std::ranges::all_of(table_.columns, [&](const Column& column) {
             return std::ranges::all_of(column.values, is_whole);
           });
  }

  void append_row(std::size_t cells = std::numeric_limits<std::size_t>::max()) {
    if (!interruption_.empty()) fail_at(interrupted_line_, interruption_);
    if (table_.rows() == 1) row_spacing_ = lines_.number() - last_row_line_;
    if (row_.size() == 1) refuse_empty_line();
    last_row_line_ = lines_.number();
    table_.empty_row = empty_row_;
    for (std::size_t i = 0; i < std::min(cells, row_.size()); ++i) {
      table_.columns[i].values.push_back(row_[i]);
    }
    numbers_ += row_.size();
    if (numbers_ >= next_look_) foresee_size();
  }

  /// In a single column an empty line is an empty cell, unless all rows are spaced alike.
  void refuse_empty_line() {
    const std::size_t spacing = lines_.number() - last_row_line_;
    if (table_.rows() > 1 && spacing != row_spacing_) {
      fail_at(spacing > row_spacing_ ? lines_.number() - 1 : last_row_line_ - 1,
              "this line of the only column holds no value, which would shift all that follow. "
              "Fill in the value, or remove the line if none is missing.");
    }
  }

  /// Reserving spares the copies of a growing column, and untouched memory costs nothing.
  void foresee_size() {
    const double rows = static_cast<double>(table_.rows()) / lines_.share_read();
    const double numbers = rows * static_cast<double>(row_.size());
    if (numbers_ > most_numbers || numbers > 20.0 * most_numbers) {
      lines_.fail(
          fmt::format("the table holds more than the limit of {} million numbers. Split it.",
                      most_numbers / 1'000'000));
    }
    for (Column& column : table_.columns) {
      if (rows < static_cast<double>(column.values.capacity())) continue;
      column.values.reserve(std::min(static_cast<std::size_t>(1.1 * rows), 64 * table_.rows()));
    }
    next_look_ = std::min(2 * numbers_, most_numbers + 1);
  }

  /// A file that ends without a line break may have lost the end of its last number.
  void check_last_number(std::string_view line) {
    constexpr std::size_t rows_to_show_a_format = 30;
    const std::vector<std::size_t>& usual = layout_.ending_lengths;
    split_cells(line, layout_.dialect.separator, cells_);
    const bool ends_in_remark =
        cells_.size() > layout_.columns.size() || without_comment(line) != line;
    if (ends_in_remark) return;
    const std::size_t length = ending_length(cells_.back(), layout_.dialect.decimal_mark);
    if (usual.size() < rows_to_show_a_format || length >= usual[usual.size() / 2] ||
        !layout_.holds_numbers[cells_.size() - 1] || !line.ends_with(cells_.back())) {
      return;
    }
    const std::string message = fmt::format(
        "the file ends in {}, which is shorter than the numbers above it, so it seems cut short. "
        "Remove the line or, if it is whole, end it with a line break.",
        excerpt(cells_.back()));
    // Even a program that writes a fixed number of digits may write zero as "0".
    const bool is_zero = cells_.back() == "0";
    const std::vector<double>& above = table_.columns.back().values;
    if (is_zero && !above.empty() && above.back() == 0.0) return;
    if (usual[1] == usual.back() && !is_zero) lines_.fail(message);
    spdlog::warn("{}:{}: {}", table_.file.string(), lines_.number(), message);
  }

  void refuse_thousands_separators() const {
    for (const Column& column : table_.columns) {
      if (!has_thousands_separators(column.values)) continue;
      throw Error(ErrorKind::input,
                  "{}: the column {} seems to have thousands separators, which would be read as "
                  "decimal marks. Save its numbers without them.",
                  table_.file.string(), excerpt(column.header));
    }
  }

  /// Row numbers that skip some are kept, unless time shows whether samples are missing.
  void drop_row_numbers() {
    if (!layout_.may_number_rows || !layout_.holds_numbers[0] || table_.columns.size() < 2) return;
    if (table_.columns.back().values.size() != table_.rows()) return;  // A cut must still show.
    const bool may_skip = table_.time() != nullptr;
    const auto breaks_count = [&](double number, double next) {
      return number != std::floor(number) || (may_skip ? next <= number : next != number + 1.0);
    };
    const std::vector<double>& numbers = table_.columns.front().values;
    if (std::ranges::adjacent_find(numbers, breaks_count) == numbers.end())
      table_.columns.erase(table_.columns.begin());
  }

  /// Passing over such a column would make a timed test look like one without time.
  void refuse_clock_as_text() const {
    for (const std::string& header : table_.left_out) {
      if (is_named_time(column_named(header)) && table_.time() == nullptr) {
        throw Error(ErrorKind::input,
                    "{}: the column {} holds no numbers. Give time as seconds since the start, not "
                    "as a date or a time of day.",
                    table_.file.string(), excerpt(header));
      }
    }
  }

  TableLayout layout_;
  LineReader lines_;
  LastRow last_row_;
  Table table_;
  std::vector<std::size_t> positions_;  // Of the table's columns among the cells.
  std::vector<std::string_view> cells_;
  std::string joined_;
  std::vector<double> row_;
  std::set<std::string, std::less<>> note_labels_;  // The first cells of the notes.
  std::size_t empty_row_ = 0;
  std::string interruption_;
  std::size_t interrupted_line_ = 0;
  std::size_t first_footnote_line_ = 0;
  std::size_t last_row_line_ = 0;
  std::size_t row_spacing_ = 1;
  std::size_t numbers_ = 0;
  std::size_t next_look_ = numbers_to_foresee_size;
};

}  // namespace

Table read_table(const std::filesystem::path& file, LastRow last_row) {
  return RowReader(file, last_row).read();
}

}  // namespace seam
