#pragma once

#include <chrono>
#include <optional>
#include <vector>

#include "coordinator/observer.hpp"
#include "coordinator/results/summary.hpp"
#include "core/progress_bar.hpp"

namespace seam {

/// Counts and times the steps, and shows their progress on a terminal. Let it finish last, so that
/// the mean includes the other observers' writing.
class StepClock final : public Observer {
 public:
  StepClock();

  void observe(const Step& step) override;
  void finish() override;

  std::int64_t dynamic_steps() const { return dynamic_steps_; }
  std::int64_t static_steps() const { return static_steps_; }
  StepTimes times() const;

 private:
  using Clock = std::chrono::steady_clock;

  double quantile(double share) const;

  std::optional<ProgressBar> bar_;
  int stage_ = -1;
  Clock::time_point started_;
  Clock::time_point last_;
  Clock::time_point shown_;
  std::int64_t dynamic_steps_ = 0;
  std::int64_t static_steps_ = 0;
  std::vector<std::int64_t> histogram_;
};

}  // namespace seam
