#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/units.hpp"

namespace seam {

struct Column {
  std::string header;          ///< As written: "Force (kN)".
  std::string name;            ///< Without its unit: "Force".
  std::optional<Unit> unit;    ///< Nothing if the file gives none. A unit is never guessed.
  std::vector<double> values;  ///< As written, not yet in SI.
};

/// Columns of finite numbers, all of one length.
struct Table {
  std::filesystem::path file;
  std::vector<Column> columns;

  std::size_t rows() const { return columns.empty() ? 0 : columns.front().values.size(); }
  /// The column with this name or header, in any letter case; null if there is none.
  const Column* find(std::string_view name) const;
  /// The same, but throws Error (input), with the nearest name.
  const Column& at(std::string_view name) const;
  /// The column that holds time; null if there is none.
  const Column* time() const;
  /// A column's values in SI. Throws Error (input) if it has no unit, or one of another dimension.
  std::vector<double> in_si(const Column& column, Dimension expected) const;
};

/// Reads a table as labs and spreadsheets save it. Throws Error (input) with the line at fault.
Table read_table(const std::filesystem::path& file);

}  // namespace seam
