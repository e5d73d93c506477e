#include "core/files/table_layout.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "core/error.hpp"
#include "core/files/line_reader.hpp"

namespace seam {
namespace {

using Lines = std::span<const std::string>;
constexpr auto npos = std::string_view::npos;
constexpr std::size_t most_lines_above = 1000;
constexpr std::size_t sampled_lines = 100;

bool is_mostly_numbers(std::string text) {
  std::ranges::replace_if(
      text, [](char c) { return c == ',' || c == ';' || c == '|'; }, ' ');
  std::vector<std::string_view> words;
  split_cells(text, ' ', words);
  const auto numbers =
      std::ranges::count_if(words, [](auto word) { return parse_number(word).has_value(); });
  return numbers > 0 && 2 * numbers >= std::ssize(words);
}

/// The line in which the cell ends that `first` leaves open; nothing if the quote is a stray one.
std::optional<std::size_t> end_of_open_cell(Lines head, std::size_t first) {
  for (std::size_t line = first + 1; line < std::min(head.size(), first + most_lines_in_cell);
       ++line) {
    const std::string& text = head[line];
    const std::size_t quote = closing_quote(text);
    if (is_mostly_numbers(text.substr(0, quote))) break;
    if (quote == npos) continue;
    if (quote + 1 == text.size() || text.find_first_of(",;|\t ", quote) == quote + 1) return line;
    break;
  }
  return std::nullopt;
}

/// Moves the further lines of a cell, as in "Force\n(kN)", up to its first. They stay as empty
/// lines, so that all keep their numbers.
void join_broken_cells(std::vector<std::string>& head) {
  for (std::size_t first = 0, last = 0; first < head.size(); first = ++last) {
    while (leaves_quote_open(head[first]) && last < first + most_lines_in_cell) {
      const std::optional<std::size_t> end = end_of_open_cell(head, last);
      if (!end) break;
      while (last < *end) (head[first] += ' ') += std::exchange(head[++last], {});
    }
  }
}

std::vector<std::string> read_head(const std::filesystem::path& file) {
  constexpr std::size_t enough_bytes = 1 << 20;
  LineReader reader(file);
  std::vector<std::string> head;
  for (std::size_t bytes = 0; head.size() < most_lines_above + sampled_lines &&
                              (bytes < enough_bytes || head.size() < 5);) {
    const auto line = reader.next();
    if (!line) break;
    head.emplace_back(*line);
    bytes += line->size();
  }
  join_broken_cells(head);
  return head;
}

Lines last_lines(Lines lines) { return lines.last(std::min(lines.size(), sampled_lines)); }

/// One letter a cell: n for a number, m for a missing value, t for text.
std::string pattern_of(std::string_view line, Dialect dialect) {
  std::vector<std::string_view> cells;
  split_cells(without_comment(line), dialect.separator, cells);
  std::string pattern;
  for (const std::string_view cell : cells) {
    pattern += parse_number(cell, dialect.decimal_mark) ? 'n'
               : marks_missing_value(cell)              ? 'm'
                                                        : 't';
  }
  return pattern;
}

double share_of_numbers(const std::string& pattern) {
  const auto numbers = static_cast<double>(std::ranges::count(pattern, 'n'));
  return numbers / std::max(1.0, numbers + static_cast<double>(std::ranges::count(pattern, 't')));
}

/// "0,0063" is one number. Nobody writes the two whole numbers 0 and 63 like that.
bool is_one_column_with_decimal_commas(Lines lines) {
  bool is_plain = false;
  for (const std::string& line : last_lines(lines)) {
    const std::size_t comma = line.find(',');
    if (comma == npos || pattern_of(line, {',', '.'}) != "nn") continue;
    if (!parse_number(without_comment(line), ',')) return false;
    is_plain = is_plain || (line[comma + 1] == '0' && without_comment(line).size() > comma + 2) ||
               trim(line).starts_with("-0,");
  }
  return is_plain;
}

/// From 0 to 1, for a line of numbers alone.
double fit_of(std::string_view line, Dialect dialect) {
  const double share = share_of_numbers(pattern_of(line, dialect));
  // Commas may cut numbers out of "0,1;1.344,8", but the semicolon shows what is meant.
  const bool has_stronger_separator = dialect.separator == ',' && line.find_first_of(";\t") != npos;
  return share * share * share * (share < 1.0 && has_stronger_separator ? 0.1 : 1.0);
}

/// The dialect under which most cells are numbers. Where two do as well, the earlier is meant.
Dialect find_dialect(Lines lines) {
  constexpr auto dialects = std::to_array<Dialect>({{'\t', '.'},
                                                    {';', '.'},
                                                    {',', '.'},
                                                    {' ', '.'},
                                                    {'|', '.'},
                                                    {'\t', ','},
                                                    {';', ','},
                                                    {' ', ','},
                                                    {'|', ','},
                                                    {',', ','}});
  if (is_one_column_with_decimal_commas(lines)) return {'\t', ','};
  return std::ranges::max(dialects, {}, [&](Dialect dialect) {
    double score = 0.0;
    for (const std::string& line : last_lines(lines)) {
      score += fit_of(line, dialect);
    }
    return score;
  });
}

/// The pattern of a typical row; empty if no line holds a number.
std::string usual_pattern(Lines patterns) {
  std::map<std::string, double> weights;
  std::string usual;
  for (const std::string& pattern : last_lines(patterns)) {
    const double share = share_of_numbers(pattern);
    if (share > 0.0 && (weights[pattern] += share * share * share) > weights[usual])
      usual = pattern;
  }
  return usual;
}

/// A row with a fault must still count as one, or it would pass for a note and be lost.
bool may_be_row(std::string_view line, Dialect dialect, const std::string& usual) {
  const std::string pattern = pattern_of(line, dialect);
  if (pattern.find('t') == npos) return pattern.find('n') != npos || pattern.size() == usual.size();
  if (pattern.size() < usual.find_last_of('n') + 1) return false;
  std::vector<std::string_view> cells;
  split_cells(without_comment(line), dialect.separator, cells);
  std::vector<std::string_view> faults;
  for (std::size_t i = 0; i < usual.size() && i < pattern.size(); ++i) {
    if (usual[i] == 'n' && pattern[i] == 't') faults.push_back(cells[i]);
  }
  if (faults.empty()) return true;
  if (pattern.size() != usual.size() || pattern.find('n') == npos) return false;
  // "0 OVER OVER" is a row, and "3 columns follow" a note.
  if (faults.size() > 1) {
    return pattern[usual.find('n')] == 'n' && (dialect.separator != ' ' || faults[0] == faults[1]);
  }
  // "dt,0.02" is a note, and "about 0,0.02" a row. So is one in full-width digits.
  return pattern[usual.find('n')] == 'n' || faults[0].find_first_of("0123456789") != npos ||
         faults[0].starts_with("\xEF\xBC");
}

std::size_t find_first_row(Lines lines, Lines patterns, Dialect dialect, const std::string& usual) {
  std::size_t first = std::ranges::find(patterns, usual) - patterns.begin();
  // One line of numbers among the notes, such as a count and a step, is not yet the table.
  const auto next = std::find(patterns.begin() + first + 1, patterns.end(), usual);
  const std::string names(usual.size(), 't');
  if (usual.size() > 1 && next != patterns.end() && next[-1] == names &&
      std::find(patterns.begin(), patterns.begin() + first, names) == patterns.begin() + first) {
    first = next - patterns.begin();
  }
  for (std::size_t line = first; line-- > 0;) {
    if (patterns[line].empty() || lines[line].find_first_not_of("-* \t,;") == npos) continue;
    if (!may_be_row(lines[line], dialect, usual)) break;
    first = line;
  }
  return first;
}

/// Such as "1,234.5", "(0.5)" or "12.5 kN": meant as a number, so it is refused, not passed over.
bool resembles_number(std::string_view cell) {
  std::string digits(cell.substr(0, cell.find_last_of("0123456789") + 1));
  std::erase_if(digits, [](char c) {
    return c == ',' || c == '.' || c == '\'' || c == ' ' || c == '(' || (c & 0x80) != 0;
  });
  return parse_number(digits).has_value();
}

/// R's write.table starts each row with its number in quotes, and leaves that out of its header.
bool has_row_names(Lines above, std::string_view row, Dialect dialect, std::size_t width) {
  if (above.empty() || !above.back().starts_with('"') || !row.starts_with('"')) return false;
  std::vector<std::string_view> cells;
  split_cells(above.back(), dialect.separator, cells);
  if (cells.size() + 1 != width || !above.back().ends_with(std::string(cells.back()) + '"'))
    return false;
  split_cells(row, dialect.separator, cells);
  const auto quotes = static_cast<std::size_t>(std::ranges::count(row, '"'));
  return !cells.empty() && cells[0].find_first_not_of("0123456789") == npos &&
         quotes < 2 * cells.size();
}

/// Fills all that the lines above the rows tell.
void read_header(const std::filesystem::path& file, Lines head, std::size_t width,
                 TableLayout& layout) {
  const Lines above = head.first(layout.lines_above);
  const bool skips_first = has_row_names(above, head[above.size()], layout.dialect, width);
  Header header = find_header(file, above, layout.dialect.separator, width - (skips_first ? 1 : 0));
  layout.notes.assign(above.begin(), above.begin() + header.notes);
  for (const std::string& line : above.subspan(header.notes)) {
    layout.header_lines.emplace_back(trim(line));
  }
  layout.passed_over = header.passed_over;
  layout.has_header = !header.columns.empty();
  layout.columns = std::move(header.columns);
  if (skips_first) layout.columns.insert(layout.columns.begin(), Column());
  layout.may_number_rows = layout.has_header && layout.columns.front().header.empty();
  layout.columns.resize(std::max(width, layout.columns.size()));
  for (std::size_t i = 0; i < layout.columns.size(); ++i) {
    Column& column = layout.columns[i];
    if (column.header.empty()) column.header = column.name = fmt::format("column{}", i + 1);
  }
}

/// With no header above it, "0.02 # time step" could as well be a note as the first value.
void refuse_commented_start(const std::filesystem::path& file, Lines head,
                            const TableLayout& layout) {
  const auto has_comment = [](std::string_view line) { return without_comment(line) != line; };
  const std::string& first = head[layout.lines_above];
  if (layout.has_header || !has_comment(first) || has_comment(layout.usual_row)) return;
  std::vector<std::string_view> cells;
  split_cells(without_comment(first), layout.dialect.separator, cells);
  if (cells.size() > 1 && parse_number(cells[0], layout.dialect.decimal_mark) == 0.0) return;
  throw Error(ErrorKind::input,
              "{}:{}: {} could be a note or the first row. Start the line with '#', or remove its "
              "comment.",
              file.string(), layout.lines_above + 1, excerpt(first));
}

/// Fills `holds_numbers` and `ending_lengths`.
void survey_rows(Lines rows, std::size_t width, TableLayout& layout) {
  std::vector<int> numbers(width);
  std::vector<int> words(width);
  std::vector<std::string_view> cells;
  for (const std::string& row : rows) {
    split_cells(without_comment(row), layout.dialect.separator, cells);
    for (std::size_t i = 0; i < std::min(width, cells.size()); ++i) {
      if (parse_number(cells[i], layout.dialect.decimal_mark) || resembles_number(cells[i])) {
        ++numbers[i];
      } else if (!marks_missing_value(cells[i])) {
        ++words[i];
      }
    }
    if (cells.empty() || &row == &rows.back() || !resembles_number(cells.back())) continue;
    layout.ending_lengths.push_back(ending_length(cells.back(), layout.dialect.decimal_mark));
  }
  std::ranges::sort(layout.ending_lengths);
  for (std::size_t i = 0; i < width; ++i) {
    layout.holds_numbers.push_back(numbers[i] > 0 && numbers[i] >= words[i]);
  }
}

}  // namespace

TableLayout find_table_layout(const std::filesystem::path& file) {
  const std::vector<std::string> head = read_head(file);
  TableLayout layout{.dialect = find_dialect(head)};
  std::vector<std::string> patterns;
  for (const std::string& line : head) {
    if (patterns.emplace_back(pattern_of(line, layout.dialect)).size() <= most_cells) continue;
    throw Error(ErrorKind::input, "{}:{}: the line has more than the limit of {} columns.",
                file.string(), patterns.size(), most_cells);
  }
  const std::string usual = usual_pattern(patterns);
  if (usual.empty()) {
    throw Error(ErrorKind::input,
                "{}: found no rows of numbers in its first {} lines. Expected columns separated "
                "by commas, semicolons, tabs or spaces.",
                file.string(), head.size());
  }
  layout.lines_above = find_first_row(head, patterns, layout.dialect, usual);
  read_header(file, head, usual.size(), layout);
  layout.usual_row =
      head[patterns.rend() - std::find(patterns.rbegin(), patterns.rend(), usual) - 1];
  refuse_commented_start(file, head, layout);
  survey_rows(Lines(head).subspan(layout.lines_above), layout.columns.size(), layout);
  return layout;
}

}  // namespace seam
