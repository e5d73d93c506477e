#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <string>

namespace seam {

/// Keeps a caller that tries again and again from filling the log. Safe to share between threads.
class RefusalLog {
 public:
  /// Logs a warning, unless the last minute has had the same one, or many.
  void note(const std::string& line);

 private:
  std::mutex mutex_;
  std::map<std::string, std::chrono::steady_clock::time_point> recent_;
};

}  // namespace seam
