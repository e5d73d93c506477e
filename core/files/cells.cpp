#include "core/files/cells.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fast_float/fast_float.h>

#include "core/names.hpp"

namespace seam {
namespace {

constexpr auto npos = std::string_view::npos;

constexpr std::string_view digits = "0123456789";
constexpr std::string_view any_separator = ",;|\t ";

bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }
bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

/// Where the number ends; null if there is no finite one.
const char* read_number(const char* first, const char* last, char decimal_mark, double& value) {
  const fast_float::parse_options options(fast_float::chars_format::general, decimal_mark);
  const auto result = fast_float::from_chars_advanced(first, last, value, options);
  return result.ec == std::errc() && std::isfinite(value) ? result.ptr : nullptr;
}

std::optional<double> whole_number(std::string_view text, char decimal_mark) {
  double value = 0.0;
  const char* last = text.data() + text.size();
  if (text.empty() || read_number(text.data(), last, decimal_mark, value) != last) {
    return std::nullopt;
  }
  return value;
}

std::size_t end_of_word(std::string_view line) {
  bool has_point = false;
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (is_blank(line[i])) return i;
    if (has_point && line[i] == '-' && is_digit(line[i - 1])) {
      const std::size_t after = line.find_first_not_of(digits, i + 1);
      if (after != npos && line[after] == '.') return i;
    }
    has_point = has_point || line[i] == '.';
  }
  return npos;
}

/// Of the quoted text that starts `line`, with its quotes; 0 if there is none.
std::size_t quoted_length(std::string_view line, char separator) {
  if (line.starts_with('\'')) {
    // Unless the next one ends the cell, it is an apostrophe.
    const std::size_t last = line.find('\'', 1);
    if (last == npos) return 0;
    const std::size_t end = last + 1;
    return end == line.size() || line[end] == separator || is_blank(line[end]) ? end : 0;
  }
  std::size_t end = 0;
  while (end < line.size() && line[end] == '"' && line.find('"', end + 1) != npos) {
    end = line.find('"', end + 1) + 1;
  }
  return end;
}

bool starts_cell(std::string_view line, std::size_t at) {
  return at == 0 || any_separator.find(line[at - 1]) != npos;
}

/// Fortran leaves the letter out of an exponent of three digits.
bool lacks_exponent_letter(std::string_view text) {
  const std::size_t point = text.find('.');
  return point != npos && point + 8 <= text.size() && text[text.size() - 4] == '-' &&
         is_digit(text[text.size() - 5]) && text[text.size() - 3] != '0';
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view no_break_space = "\xC2\xA0";
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";  // Where files have been joined.
  for (std::size_t before = npos; before != text.size();) {
    before = text.size();
    while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
    if (text.starts_with(no_break_space)) text.remove_prefix(no_break_space.size());
    if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
    if (text.ends_with(no_break_space)) text.remove_suffix(no_break_space.size());
  }
  return text;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t most_bytes = 60;
  text = trim(text);
  std::string start(text.substr(0, most_bytes));
  std::ranges::replace_if(
      start, [](char c) { return (c & 0xff) < ' ' || c == 0x7f; }, ' ');
  return "'" + start + (text.size() > most_bytes ? "...'" : "'");
}

std::optional<double> parse_number(std::string_view text, char decimal_mark) {
  constexpr std::string_view typographic_minus = "−";
  constexpr std::size_t most_bytes = 64;
  text = trim(text);
  if (const auto value = whole_number(text, decimal_mark)) return value;
  if (text.size() < 2 || text.size() > most_bytes) return std::nullopt;
  std::string plain(text.substr(text[0] == '+' && text[1] != '-' ? 1 : 0));
  for (std::size_t at = 0; (at = plain.find(typographic_minus)) != npos;) {
    plain.replace(at, typographic_minus.size(), 1, '-');
  }
  std::ranges::replace_if(
      plain, [](char c) { return c == 'D' || c == 'd'; }, 'e');
  if (lacks_exponent_letter(plain)) plain.insert(plain.size() - 4, 1, 'e');
  return whole_number(plain, decimal_mark);
}

void split_cells(std::string_view line, char separator, std::vector<std::string_view>& cells) {
  cells.clear();
  for (std::size_t end = 0; end != npos; line.remove_prefix(std::min(end, line.size()))) {
    while (!line.empty() && is_blank(line[0]) && (line[0] == ' ' || separator != '\t')) {
      line.remove_prefix(1);
    }
    const std::size_t quoted = quoted_length(line, separator);
    end = separator == ' ' ? end_of_word(line.substr(quoted)) : line.substr(quoted).find(separator);
    end = end == npos || cells.size() == most_cells ? npos : end + quoted;
    const std::string_view cell = trim(line.substr(0, end));
    cells.push_back(quoted > 0 && quoted == cell.size() ? trim(cell.substr(1, quoted - 2)) : cell);
    if (end != npos && separator != ' ') ++end;
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
}

std::string_view without_comment(std::string_view line) {
  const std::size_t mark = line.find('#');
  if (mark == npos) return line;
  const std::string_view before = line.substr(0, line.find_last_not_of(" \t", mark - 1) + 1);
  const std::string_view after = line.substr(mark, line.find_first_of(any_separator, mark) - mark);
  // None of "1.#INF", "#N/A" and "#3" is a comment.
  const bool is_value = line.substr(0, mark).ends_with('.') || marks_missing_value(after) ||
                        (after.size() > 1 && is_digit(after[1]));
  if (mark == 0 || is_value || std::ranges::count(before, '"') % 2 == 1) return line;
  return parse_number(before.substr(before.find_last_of(any_separator) + 1)) ? before : line;
}

std::size_t closing_quote(std::string_view line) {
  std::size_t at = line.find('"');
  while (at != npos && line.substr(at).starts_with("\"\"")) at = line.find('"', at + 2);
  return at;
}

bool leaves_quote_open(std::string_view line) {
  for (std::size_t at = line.find('"'); at != npos; at = line.find('"', at + 1)) {
    if (!starts_cell(line, at)) continue;  // Such as the inches of 2".
    const std::size_t length = closing_quote(line.substr(at + 1));
    if (length == npos) return !trim(line).starts_with('#');
    at += length + 1;
  }
  return false;
}

void split_like(std::string_view line, std::string_view model,
                std::vector<std::string_view>& cells) {
  const auto agree = [](char own, char other) { return (own == '.') == (other == '.'); };
  if (line.size() > model.size() || !std::equal(line.begin(), line.end(), model.begin(), agree)) {
    return;
  }
  std::vector<std::string_view> fields;
  split_cells(model, ' ', fields);
  std::size_t count = 0;
  for (std::size_t start = 0; count < fields.size() && start < line.size(); ++count) {
    const std::size_t end = fields[count].data() + fields[count].size() - model.data();
    fields[count] = trim(line.substr(start, end - start));
    if (end > line.size() || fields[count].find('.') == npos || !parse_number(fields[count]))
      return;
    start = end;
  }
  if (count <= cells.size()) return;
  cells.assign(fields.data(), fields.data() + count);
}

bool parse_plain_row(std::string_view line, Dialect dialect, std::span<double> values) {
  if (dialect.separator == dialect.decimal_mark) return false;
  const char* at = line.data();
  const char* const last = at + line.size();
  const bool by_blanks = dialect.separator == ' ';
  for (double& value : values) {
    while (at != last && (*at == ' ' || (by_blanks && *at == '\t'))) ++at;
    at = read_number(at, last, dialect.decimal_mark, value);
    if (at == nullptr) return false;
    if (at == last) return &value == &values.back();
    if (*at != dialect.separator && !(by_blanks && *at == '\t')) return false;
    ++at;
  }
  return std::all_of(at, last, is_blank);
}

std::size_t ending_length(std::string_view number, char decimal_mark) {
  return number.size() - std::min(number.find(decimal_mark), number.size());
}

bool marks_missing_value(std::string_view cell) {
  constexpr auto marks = std::to_array<std::string_view>(
      {"",          "-",    "--",      "?",       "nan",   "-nan",  "na",
       "n/a",       "null", "none",    "inf",     "-inf",  "+inf",  "infinity",
       "-infinity", "#n/a", "#value!", "#div/0!", "#num!", "#ref!", "#name?"});
  return std::ranges::count(marks, lower_case(cell.substr(0, 12))) > 0 ||
         cell.find_first_not_of('*') == npos;
}

}  // namespace seam
