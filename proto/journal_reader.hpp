#pragma once

#include <filesystem>
#include <fstream>

#include "proto/journal_format.hpp"

namespace seam {

/// One row of a journal.
struct JournalStep {
  int stage = 0;  ///< 0 for the dynamic stage, else the static stage's number.
  std::int64_t step = 0;
  std::vector<Exchange> exchanges;  ///< In the header's order.
};

/// Reads a run's journal from start to end, in constant memory. Throws Error (input) if the file is
/// no journal, is of a later version, or is damaged anywhere but in a torn last frame.
class JournalReader {
 public:
  explicit JournalReader(const std::filesystem::path& run_folder);

  const JournalHeader& header() const { return header_; }
  /// The next step, valid until the one after it is read; null at the end.
  const JournalStep* next();

 private:
  bool read_frame();
  [[noreturn]] void refuse_damage() const;

  std::filesystem::path file_;
  std::ifstream stream_;
  std::uintmax_t bytes_left_ = 0;
  std::string frame_;
  JournalHeader header_;
  std::size_t row_width_ = 0;
  Vector block_;
  std::size_t read_values_ = 0;
  JournalStep step_;
};

}  // namespace seam
