#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/files/append_file.hpp"

namespace seam {

/// Writes a new CSV file. Numbers have the fewest digits that read back to the same bits. After a
/// failure (Error, system) the file still ends with a whole row.
class TableWriter {
 public:
  TableWriter(const std::filesystem::path& file, const std::vector<std::string>& headers);

  /// Writes whole rows, one after the other in `values`, straight to the file.
  void write_rows(std::span<const double> values);

 private:
  AppendFile file_;
  std::size_t columns_;
  std::vector<char> text_;
};

}  // namespace seam
