#include "core/files/table_writer.hpp"

#include <charconv>

namespace seam {
namespace {

constexpr std::size_t piece_bytes = 1 << 16;
constexpr std::size_t longest_cell = 25;

/// A header may come from another site's node. It stays one cell, and never becomes a formula.
std::string as_cell(std::string header) {
  for (char& letter : header) {
    if (std::string_view(",;\"\t\r\n").find(letter) != std::string_view::npos) letter = '_';
  }
  return header.find_first_of("=+-@ ") == 0 ? "_" + header : header;
}

}  // namespace

TableWriter::TableWriter(const std::filesystem::path& file, const std::vector<std::string>& headers)
    : file_(file), columns_(headers.size()), text_(piece_bytes + longest_cell * columns_) {
  std::string line;
  for (const std::string& header : headers) line += as_cell(header) + ',';
  line.back() = '\n';
  file_.append(line);
}

void TableWriter::write_rows(std::span<const double> values) {
  while (!values.empty()) {
    char* end = text_.data();
    for (; !values.empty() && end < text_.data() + piece_bytes; values = values.subspan(columns_)) {
      for (const double value : values.first(columns_)) {
        end = std::to_chars(end, end + longest_cell, value).ptr;
        *end++ = ',';
      }
      end[-1] = '\n';
    }
    file_.append({text_.data(), end});
  }
}

}  // namespace seam
