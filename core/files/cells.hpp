#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace seam {

constexpr std::size_t most_cells = 1'000'000;  ///< In a line.
constexpr std::size_t most_lines_in_cell = 100;

/// How a file writes a row of numbers.
struct Dialect {
  char separator = ' ';  ///< A space stands for any run of spaces and tabs.
  char decimal_mark = '.';
};

std::string_view trim(std::string_view text);

/// The start of `text` in quotes, fit for a message.
std::string excerpt(std::string_view text);

/// A finite number, also with a leading '+', a typographic minus or Fortran's exponents:
/// 1.5D-03, 1.500-100.
std::optional<double> parse_number(std::string_view text, char decimal_mark = '.');

/// Replaces `cells` by those of `line`, trimmed and unquoted, without empty ones at the end. Where
/// spaces separate, so does the sign of a number that touches the one before it. What lies past
/// `most_cells` stays together, as one more.
void split_cells(std::string_view line, char separator, std::vector<std::string_view>& cells);

/// `line` without a comment that follows a number, as in "0.5 12 # first crack".
std::string_view without_comment(std::string_view line);

/// Whether `line` ends within a quoted cell, which a spreadsheet writes for text with a line break.
bool leaves_quote_open(std::string_view line);

/// The quote that closes such a cell in one of its further lines, or npos.
std::size_t closing_quote(std::string_view line);

/// Numbers that fill Fortran's fields run together: "0.080010.1187". If `line` has its points where
/// a `model` row has, and gives more `cells` when cut where that row's numbers end, it is cut so.
void split_like(std::string_view line, std::string_view model,
                std::vector<std::string_view>& cells);

/// The quick way to read a line of exactly `values.size()` ordinary numbers. If it returns false,
/// `split_cells` and `parse_number` tell what the line holds.
bool parse_plain_row(std::string_view line, Dialect dialect, std::span<double> values);

/// How many characters follow the decimal mark of a number.
std::size_t ending_length(std::string_view number, char decimal_mark);

/// An empty cell, or what programs write for a value that they lack, such as NaN or #N/A.
bool marks_missing_value(std::string_view cell);

}  // namespace seam
