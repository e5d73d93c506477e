#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace seam::report {

/// A column's value of greatest magnitude, with its sign.
struct ColumnPeak {
  std::string column;
  double value = 0.0;
  double time = 0.0;
};

/// Some columns of consecutive rows: about `usual_numbers` in all, unless the table ends.
struct Batch {
  static constexpr std::size_t usual_numbers = 1 << 20;

  std::vector<std::vector<double>> columns;
  double share = 1.0;  ///< Of the whole table, roughly; exactly 1 if it is all of it.
  bool is_last = false;

  std::size_t rows() const { return columns.empty() ? 0 : columns[0].size(); }
};
/// Appends the next rows to a batch. Not to be called again after the last.
using NextBatch = std::function<void(Batch&)>;

/// Calls `use` with each batch that has rows.
void for_each_batch(const NextBatch& next, const std::function<void(Batch&)>& use);

/// A CSV file that a run wrote. Unlike `read_table`, this parses only the columns that are asked
/// for, on all cores, and takes a table that has no rows, or whose last row is still being written.
/// Throws Error (input) if the file is not as Seam writes it.
class ResultTable {
 public:
  explicit ResultTable(std::filesystem::path file);

  const std::vector<std::string>& headers() const { return headers_; }

  /// The columns at these places, which ascend or repeat, a batch at a time. The table must
  /// outlive this.
  NextBatch batches(std::vector<std::size_t> places) const;
  /// The same columns, whole.
  std::vector<std::vector<double>> read(std::vector<std::size_t> places) const;

  /// Of every column, at the time that the first holds. None if there are no rows.
  std::vector<ColumnPeak> peaks() const;

 private:
  /// The wanted cells, row after row, of the rows that start within one piece of the file.
  std::vector<double> read_piece(std::size_t piece, std::span<const std::size_t> places) const;

  std::filesystem::path file_;
  std::vector<std::string> headers_;
  std::size_t header_bytes_ = 0;
  std::size_t piece_bytes_ = 0;
  std::size_t pieces_ = 0;
};

}  // namespace seam::report
