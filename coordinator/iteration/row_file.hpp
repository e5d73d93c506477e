#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <span>

namespace seam {

// A row file is the bytes "SEAMROWS"; its version, its rows and its width, as 64-bit integers; and
// its rows of doubles; all little-endian.

using OpenFile = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

/// Writes a row file that is either whole or absent, however the process or the machine stops.
/// Every call throws Error (system).
class RowWriter {
 public:
  RowWriter(std::filesystem::path file, std::size_t rows, std::size_t width);
  RowWriter(const RowWriter&) = delete;
  RowWriter& operator=(const RowWriter&) = delete;
  ~RowWriter();

  void write(std::span<const double> values);
  /// Call once all rows are written. Only now does the file get its name.
  void finish();

 private:
  void check(bool has_worked) const;

  std::filesystem::path file_;
  std::filesystem::path draft_;
  OpenFile stream_;
};

class RowReader {
 public:
  /// Throws Error (input) unless the file is whole and has this shape.
  RowReader(std::filesystem::path file, std::size_t rows, std::size_t width);

  /// The next values. Throws Error (system).
  void read(std::span<double> values);

 private:
  std::filesystem::path file_;
  OpenFile stream_;
};

}  // namespace seam
