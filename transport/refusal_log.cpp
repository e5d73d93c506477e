#include "transport/refusal_log.hpp"

#include <spdlog/spdlog.h>

namespace seam {

void RefusalLog::note(const std::string& line) {
  constexpr std::size_t most_lines_a_minute = 20;
  const std::scoped_lock lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  std::erase_if(recent_,
                [&](const auto& entry) { return now - entry.second > std::chrono::minutes(1); });
  if (recent_.size() < most_lines_a_minute && recent_.emplace(line, now).second) {
    spdlog::warn("{}", line);
  }
}

}  // namespace seam
