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

std::string_view unbracketed(std::string_view cell) {
  const bool bracketed = cell.size() >= 2 && std::string_view("([{").find(cell.front()) != npos &&
                         std::string_view(")]}").find(cell.back()) != npos;
  return bracketed ? trim(cell.substr(1, cell.size() - 2)) : cell;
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

}  // namespace

Column column_named(std::string_view header) {
  Column column{.header = std::string(header), .name = std::string(header)};
  const std::size_t bracket = header.find_last_of("([{");
  if (bracket != npos && bracket > 0 &&
      unbracketed(header.substr(bracket)) != header.substr(bracket)) {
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
  std::vector<std::size_t> lines;  // Those that say something, from the last.
  for (std::size_t line = above.size(); line-- > 0;) {
    if (!is_ruler(above[line])) lines.push_back(line);
  }
  if (lines.empty()) return {.notes = above.size()};
  const Cells last = header_cells(above[lines[0]], separator, width);
  if (lines.size() > 1 && is_row_of_units(last) && (separator != ' ' || last.size() == width)) {
    const Cells names = header_cells(above[lines[1]], separator, width);
    if (names.size() >= width) return {columns_named(file, names, last), lines[1]};
  }
  std::vector<Column> columns = columns_named(file, last, {});
  if (columns.size() == width) return {std::move(columns), lines[0]};
  if (separator != ' ' && columns.size() > 1 &&
      std::ranges::any_of(columns, [](const Column& c) { return is_named_time(c) || c.unit; })) {
    if (columns.size() > width && separator != '\t') return {std::move(columns), lines[0]};
    throw Error(ErrorKind::input,
                "{}:{}: the header names {} columns, but the rows below have {} cells. Name each "
                "column once; with decimal commas, separate the cells by ';' or tabs.",
                file.string(), lines[0] + 1, columns.size(), width);
  }
  return {.notes = above.size()};
}

}  // namespace seam
