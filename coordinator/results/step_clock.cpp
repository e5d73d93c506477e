#include "coordinator/results/step_clock.hpp"

#include <bit>

#include <fmt/core.h>

namespace seam {
namespace {

// A time's bin is the exponent and the first seven bits of its nanoseconds as a float, which
// resolves under 1% at any size.
constexpr int dropped_bits = 16;
constexpr std::size_t bins = 1 << 15;

}  // namespace

StepClock::StepClock() : histogram_(bins) {}

void StepClock::observe(const Step& step) {
  const Clock::time_point now = Clock::now();
  if (step.stage != stage_) {
    stage_ = step.stage;
    bar_.emplace(step.is_dynamic() ? "Running" : fmt::format("Static stage {}", step.stage));
    started_ = now;
  }
  if (step.is_dynamic() && step.number > 0) {
    dynamic_steps_ = step.number;
    const float nanoseconds = std::chrono::duration<float, std::nano>(now - last_).count();
    ++histogram_[std::bit_cast<std::uint32_t>(nanoseconds) >> dropped_bits];
  } else if (step.number > 0) {
    ++static_steps_;
  }
  last_ = now;
  if (now - shown_ < std::chrono::milliseconds(100)) return;
  shown_ = now;
  bar_->show(static_cast<double>(step.number) / static_cast<double>(step.last),
             fmt::format("step {} of {}", step.number, step.last));
}

void StepClock::finish() {
  last_ = Clock::now();
  bar_.reset();
}

double StepClock::quantile(double share) const {
  std::int64_t below = 0;
  std::uint32_t bin = 0;
  while (static_cast<double>(below += histogram_[bin]) <
         share * static_cast<double>(dynamic_steps_))
    ++bin;
  return 1e-9 * std::bit_cast<float>((2 * bin + 1) << (dropped_bits - 1));
}

StepTimes StepClock::times() const {
  if (dynamic_steps_ == 0) return {};
  const double seconds = std::chrono::duration<double>(last_ - started_).count();
  return {seconds / static_cast<double>(dynamic_steps_), quantile(0.5), quantile(0.99)};
}

}  // namespace seam
