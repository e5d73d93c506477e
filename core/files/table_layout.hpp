#pragma once

#include "core/files/cells.hpp"
#include "core/files/column_header.hpp"

namespace seam {

/// How a file lays out its table, as its first lines show.
struct TableLayout {
  Dialect dialect;
  std::size_t lines_above = 0;  ///< Notes and header.
  std::vector<std::string> notes;
  std::vector<std::string> header_lines;  ///< All between the notes and the rows, trimmed.
  std::size_t passed_over = 0;            ///< As in Header.
  bool has_header = false;
  /// The header has no name for the first column, which may then number the rows, as R and pandas
  /// do.
  bool may_number_rows = false;
  std::vector<Column> columns;      ///< All of them, without values.
  std::vector<bool> holds_numbers;  ///< For each column.
  std::string usual_row;
  /// How many characters follow the decimal mark at the ends of the rows, from few to many.
  std::vector<std::size_t> ending_lengths;
};

/// Throws Error (input) if there are no rows of numbers.
TableLayout find_table_layout(const std::filesystem::path& file);

}  // namespace seam
