#pragma once

#include <chrono>
#include <string>
#include <string_view>

namespace seam {

/// One line on standard error with the share done and the time left. It shows only on a terminal,
/// and is gone when destroyed.
class ProgressBar {
 public:
  explicit ProgressBar(std::string label);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  /// `done` goes from 0 to 1. Draws at most ten times a second.
  void show(double done, std::string_view detail = {});

 private:
  std::string label_;
  bool on_terminal_;
  std::chrono::steady_clock::time_point started_;
  std::chrono::steady_clock::time_point drawn_;
};

}  // namespace seam
