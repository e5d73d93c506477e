#include "core/files/column_header.hpp"

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "core/files/cells.hpp"
#include "core/names.hpp"

namespace seam {
namespace {

using Cells = std::vector<std::string>;
constexpr auto npos = std::string_view::npos;
constexpr std::size_t most_name_bytes = 500;
constexpr std::size_t most_lines_below_header = 40;

std::string without_joint(std::string_view name) {
  const std::string lower = lower_case(name);
  if (lower.ends_with(" in") || lower.ends_with("_in")) name.remove_suffix(3);
  return std::string(name.substr(0, name.find_last_not_of(" _,:") + 1));
}

bool mentions(std::string_view name, std::initializer_list<std::string_view> words) {
  const std::string lower = lower_case(name);
  return std::ranges::any_of(words,
                             [&](std::string_view word) { return lower.find(word) != npos; });
}

/// The unit that the `ending` of a header gives to the `name` before it.
std::optional<Unit> unit_in_ending(std::string_view name, std::string_view ending) {
  if (ending == "1" || ending == "-") return std::nullopt;
  std::string joined(ending);
  std::ranges::replace(joined, ' ', '_');
  const bool is_rate = mentions(name, {"vel", "acc", "speed"});
  // In "time_in_s" and "Force in kip", unlike "velocity_in_s", `in` is no inch.
  if (lower_case(joined).starts_with("in_") && !is_rate && !mentions(name, {"moment", "torque"})) {
    return std::nullopt;
  }
  for (const std::optional<Unit> unit : {parse_unit(ending), parse_unit(joined)}) {
    if (!unit || !quantity_name(unit->dimension)) continue;
    // The "s" of "velocity_furlong_s" is only a part of its unit.
    if (unit->dimension != dimension::time || !is_rate || mentions(name, {"time"})) return unit;
  }
  return std::nullopt;
}

constexpr auto brackets = std::to_array<std::pair<std::string_view, std::string_view>>(
    {{"(", ")"}, {"[", "]"}, {"{", "}"}, {"<", ">"}, {"（", "）"}, {"［", "］"}, {"【", "】"}});

std::string_view unbracketed(std::string_view cell) {
  for (const auto& [opening, closing] : brackets) {
    if (!cell.starts_with(opening) || !cell.ends_with(closing)) continue;
    return trim(cell.substr(opening.size(), cell.size() - opening.size() - closing.size()));
  }
  return cell;
}

/// Where the bracket opens that ends the header, if one does.
std::size_t last_bracket(std::string_view header) {
  for (const auto& [opening, closing] : brackets) {
    if (header.ends_with(closing)) return header.rfind(opening);
  }
  return npos;
}

/// "Time (s) Force (kN)": what is in brackets belongs to the word before it.
Cells join_brackets(const std::vector<std::string_view>& words) {
  Cells cells;
  bool is_open = false;
  for (const std::string_view word : words) {
    const bool opens = word.starts_with('(') || word.starts_with('[');
    if (is_open || (opens && !cells.empty() && cells.back().find_first_of("([") == npos)) {
      (cells.back() += ' ') += word;
    } else {
      cells.emplace_back(word);
    }
    const std::size_t bracket = word.find_last_of("([])");
    if (bracket != npos) is_open = word[bracket] == '(' || word[bracket] == '[';
  }
  return cells;
}

Cells split_header(std::string_view line, char separator) {
  if (const std::string_view text = trim(line); text.starts_with('#') || text.starts_with('%')) {
    if (text.size() > 1 && text[1] != separator) line = text.substr(1);
    if (separator == ' ') line = text.substr(1);
  }
  std::vector<std::string_view> cells;
  split_cells(line, separator, cells);
  return separator == ' ' ? join_brackets(cells) : Cells(cells.begin(), cells.end());
}

/// Names in aligned columns may hold single spaces.
Cells split_at_wide_gaps(std::string_view line) {
  std::string tabbed(trim(line));
  for (std::size_t at = 0; (at = tabbed.find("  ", at)) != npos;) tabbed[at] = '\t';
  Cells cells = split_header(tabbed, '\t');
  std::erase(cells, "");
  return cells;
}

/// A header is often typed with another separator than the program gave its numbers.
Cells header_cells(std::string_view line, char separator, std::size_t width) {
  if (const std::size_t comment = line.find(" # ", 1); comment != npos) {
    Cells names = split_header(line.substr(0, comment), separator);
    if (names.size() == width && column_named(names.back()).unit) return names;
  }
  Cells cells = split_header(line, separator);
  if (cells.size() == width) return cells;
  if (separator != ' ' && cells.size() > 1) return cells;
  for (Cells other : {split_at_wide_gaps(line), split_header(line, ','), split_header(line, ';'),
                      split_header(line, ' ')}) {
    if (other.size() == width) return other;
  }
  return cells;
}

bool is_row_of_units(const Cells& cells) {
  std::size_t units = 0;
  std::size_t others = 0;
  for (const std::string& cell : cells) {
    if (lower_case(cell) == "t") return false;
    if (cell.empty()) continue;
    ++(unbracketed(cell) != cell || parse_unit(cell) ? units : others);
  }
  const bool is_remark = cells.size() == 1 && cells[0].find(' ') != npos;
  if (is_remark && !parse_unit(unbracketed(cells[0]))) return false;
  const auto first = cells.empty() ? std::nullopt : parse_unit(cells.front());
  return units > others || (first && first->dimension == dimension::time);
}

Column column_with_unit(const std::filesystem::path& file, const std::string& name,
                        std::string_view unit) {
  Column own = column_named(name);
  if (unit.empty() || (own.unit && unit == "-")) return own;
  Column joined = column_named(fmt::format("{} ({})", name, unit));
  if (!own.unit || !joined.unit) return joined;
  const bool is_alike = own.unit->dimension == joined.unit->dimension;
  if (is_alike && own.unit->in_si == joined.unit->in_si) return own;
  // The "a" of "displacement_a" is no ampere.
  if (!is_alike && name.size() <= own.name.size() + 2) return joined;
  throw Error(ErrorKind::input,
              "{}: the column {} has {} below it in the row of units. Correct one of the two.",
              file.string(), excerpt(name), excerpt(unit));
}

std::vector<Column> columns_named(const std::filesystem::path& file, const Cells& names,
                                  const Cells& units) {
  std::vector<Column> columns;
  for (std::size_t i = 0; i < names.size(); ++i) {
    columns.push_back(
        column_with_unit(file, names[i], i < units.size() ? unbracketed(units[i]) : ""));
  }
  return columns;
}

bool is_ruler(std::string_view line) { return line.find_first_not_of("-=_*#+|,; \t") == npos; }

struct Line {
  std::size_t index;
  std::string text;
};

/// The lines that say something, from the last.
std::vector<Line> telling_lines(std::span<const std::string> above) {
  std::vector<Line> lines;
  for (std::size_t i = above.size(); i-- > 0;) {
    if (!is_ruler(above[i])) lines.push_back({i, above[i]});
  }
  return lines;
}

bool is_timed(const Header& header) {
  if (std::ranges::any_of(header.columns, is_named_time)) return true;
  const std::optional<Unit> first = header.columns.empty() ? std::nullopt : header.columns[0].unit;
  return first && first->dimension == dimension::time;
}

std::size_t count_units(const Header& header) {
  return std::ranges::count_if(header.columns, [](const Column& c) { return c.unit.has_value(); });
}

class HeaderFinder {
 public:
  HeaderFinder(const std::filesystem::path& file, std::span<const std::string> above,
               char separator, std::size_t width)
      : file_(file), lines_(telling_lines(above)), separator_(separator), width_(width) {}

  std::optional<Header> find() const {
    if (lines_.empty()) return std::nullopt;
    if (cells(0).size() > 1 && cells(0).front() == "X_Value") return of_labview();
    Header last = ending_at(0);
    const bool is_plain = is_timed(last) || count_units(last) > 0;
    if (is_plain && last.columns.size() == width_) return last;
    if (auto higher = above_remarks()) return higher;
    if (last.columns.size() == width_ || last.notes < lines_[0].index) return last;
    if (last.columns.size() < 2 || !is_plain) return std::nullopt;
    // A title has spaces too.
    const bool lacks_a_name = last.columns.size() + 1 == width_ && count_units(last) + 1 == width_;
    if (separator_ == ' ' && !lacks_a_name) return std::nullopt;
    if (last.columns.size() > width_ && separator_ != '\t') return last;
    throw Error(ErrorKind::input,
                "{}:{}: the header names {} columns, but the rows below have {} cells. Name each "
                "column once, also one that numbers the rows; with decimal commas, separate the "
                "cells by ';' or tabs.",
                file_.string(), last.notes + 1, last.columns.size(), width_);
  }

 private:
  Cells cells(std::size_t line) const {
    return line < lines_.size() ? header_cells(lines_[line].text, separator_, width_) : Cells();
  }

  /// That line as names, or as the units of the names above it. Units may stand above names too.
  Header ending_at(std::size_t line) const {
    const Cells lower = cells(line);
    const Cells upper = cells(line + 1);
    if (upper.size() >= width_ && is_row_of_units(lower) &&
        (separator_ != ' ' || lower.size() == width_)) {
      return {columns_named(file_, upper, lower), lines_[line + 1].index};
    }
    Header names{columns_named(file_, lower, {}), lines_[line].index};
    if (upper.size() == width_ && is_row_of_units(upper) && is_timed(names) &&
        count_units(names) == 0) {
      return {columns_named(file_, lower, upper), lines_[line + 1].index};
    }
    return names;
  }

  /// Loggers put further lines, of channels or dates, between the header and the numbers.
  std::optional<Header> above_remarks() const {
    std::size_t passed_over = 0;
    for (std::size_t line = 1; line < std::min(lines_.size(), most_lines_below_header); ++line) {
      if (trim(lines_[line - 1].text).find_first_of("#%") != 0) {
        passed_over = lines_[line - 1].index + 1;
      }
      const Cells own = cells(line);
      if (width_ < 2 || own.size() != width_ || std::ranges::any_of(own, is_number)) continue;
      Header header = ending_at(line);
      const bool is_all_units = count_units(header) == width_;
      const bool has_row_of_units = header.notes < lines_[line].index;
      if (2 * count_units(header) > width_ &&
          (is_timed(header) || (is_all_units && has_row_of_units))) {
        header.passed_over = passed_over;
        return header;
      }
    }
    return std::nullopt;
  }

  /// A LabVIEW measurement file (.lvm) gives the units, and the meaning of X, among its notes.
  Header of_labview() const {
    const auto labelled = [&](std::string_view label) {
      const auto line = std::ranges::find_if(
          lines_, [&](const Line& candidate) { return candidate.text.starts_with(label); });
      return line == lines_.end() ? Cells() : split_header(line->text, separator_);
    };
    Cells names = split_header(lines_[0].text, separator_);
    Cells units = labelled("Y_Unit_Label");
    units.resize(names.size() + 1);
    units[0].clear();
    if (std::ranges::count(labelled("X_Dimension"), "Time") > 0) names.at(0) = "Time (s)";
    return {columns_named(file_, names, units), lines_[0].index};
  }

  static bool is_number(const std::string& cell) { return parse_number(cell).has_value(); }

  const std::filesystem::path& file_;
  std::vector<Line> lines_;
  char separator_;
  std::size_t width_;
};

}  // namespace

Column column_named(std::string_view header) {
  Column column{.header = std::string(header), .name = std::string(header)};
  if (header.size() > most_name_bytes) return column;
  if (const std::size_t bracket = last_bracket(header); bracket != npos && bracket > 0) {
    column.unit = parse_unit(unbracketed(header.substr(bracket)));
    if (column.unit) column.name = without_joint(header.substr(0, bracket));
    return column;
  }
  // The longest ending that is the unit of some quantity: "a_g_m_s2" is in m/s2, not in g m/s2.
  for (std::size_t at = 0; (at = header.find_first_of("_ /", at + 1)) != npos;) {
    column.unit = unit_in_ending(header.substr(0, at), trim(header.substr(at + 1)));
    if (column.unit) {
      column.name = without_joint(header.substr(0, at));
      break;
    }
    if (header[at] == '/' || header.substr(at).starts_with("_per_")) break;
  }
  return column;
}

bool is_named_time(const Column& column) {
  if (column.unit && column.unit->dimension != dimension::time) return false;
  std::string name = lower_case(column.name);
  std::erase_if(name, [](char letter) { return letter == ' ' || letter == '_'; });
  constexpr auto names = std::to_array<std::string_view>(
      {"t", "time", "times", "timestamp", "elapsed", "elapsedtime", "runningtime", "testtime",
       "totaltime", "sec", "seconds", "zeit", "temps", "tiempo", "tempo", "时间", "時間"});
  return std::ranges::count(names, name) > 0;
}

Header find_header(const std::filesystem::path& file, std::span<const std::string> above,
                   char separator, std::size_t width) {
  return HeaderFinder(file, above, separator, width).find().value_or(Header{.notes = above.size()});
}

}  // namespace seam
