#include <algorithm>
#include <array>

#include "substructure_server/hardware/drive.hpp"

namespace seam::lab {
namespace {

// Shares of a step: without its target, the rig slows at the first and holds at the second.
constexpr double slow_from = 0.6;
constexpr double hold_at = 0.8;

class ContinuousDrive final : public Drive {
 public:
  ContinuousDrive(Servo& servo, const MotionSettings& settings)
      : servo_(servo), stride_(std::min(1.0, servo.tick() / settings.ramp_time)) {}

  void rest_at(const Goal& goal) override {
    past_.fill(goal.target.actuators);
    has_stepped_ = false;
    halt();
  }

  void step(const Goal& goal, Arrival& arrival) override {
    // The cubic through the last three targets and the new one differs from the parabola through
    // the three by a multiple of s (s + 1) (s + 2). It fades in from where the rig is now.
    const Target start = servo_.guard().command();
    const double first = progress_;
    const auto place = [&](double s) {
      next_ = goal.target;
      for (std::size_t i = 0; s < 1.0 && i < next_.actuators.size(); ++i) {
        const double surprise = (goal.target.actuators[i] - predicted(i, 1.0)) / 6.0;
        const auto corrected = [&](double at) {
          return predicted(i, at) + surprise * at * (at + 1) * (at + 2);
        };
        next_.actuators[i] =
            corrected(s) + (start.actuators[i] - corrected(first)) * (1.0 - s) / (1.0 - first);
      }
    };
    while (progress_ < 1.0) {
      progress_ = advance(stride_, 1.0, place);
      // A curve may swing past a limit that both its ends are within. The straight way cannot.
      if (!servo_.guard().would_send(next_)) {
        servo_.ramp(goal.target, 0.0);
        break;
      }
      servo_.step_to(next_ == servo_.guard().command() ? nullptr : &next_);
    }
    arrival.reading = servo_.guard().reading();
    past_ = {goal.target.actuators, past_[0], past_[1]};
    // Two targets make a line. The rest before them is no third, and would bend it far out.
    for (std::size_t i = 0; !has_stepped_ && i < past_[2].size(); ++i)
      past_[2][i] = 2.0 * past_[1][i] - past_[0][i];
    has_stepped_ = true;
    progress_ = 0.0;
    is_coasting_ = true;
  }

  std::optional<Instant> coast_time() const override {
    return is_coasting_ ? std::optional(servo_.due()) : std::nullopt;
  }

  void coast() override {
    const double pace = std::clamp((hold_at - progress_) / (hold_at - slow_from), 0.1, 1.0);
    const double reached = advance(pace * stride_, hold_at, [&](double s) {
      next_ = servo_.guard().command();
      for (std::size_t i = 0; i < next_.actuators.size(); ++i) next_.actuators[i] = predicted(i, s);
    });
    // A guess is no reason to trip.
    is_coasting_ = servo_.guard().would_send(next_) && next_ != servo_.guard().command();
    for (std::size_t i = 0; i < next_.actuators.size(); ++i) {
      is_coasting_ &= std::abs(next_.actuators[i] - past_[0][i]) <=
                      servo_.channels().actuators[i].limits.increment;
    }
    if (!is_coasting_) return;
    servo_.step_to(&next_);
    progress_ = reached;
    is_coasting_ = progress_ < hold_at;
  }

  void halt() override {
    is_coasting_ = false;
    progress_ = 0.0;
  }

 private:
  /// The parabola through the last three targets, `s` steps after the last. A load stays as it is.
  double predicted(std::size_t i, double s) const {
    if (servo_.channels().actuators[i].controls_force) return past_[0][i];
    const double change = past_[0][i] - past_[1][i];
    const double bend = change - (past_[1][i] - past_[2][i]);
    return past_[0][i] + s * (change + bend * (s + 1.0) / 2.0);
  }

  /// Places `next_` up to `stride` further on, but no further than the actuators' speeds allow.
  template <typename Place>
  double advance(double stride, double end, Place place) {
    for (;; stride /= 2.0) {
      const double reached = progress_ + stride > end - 1e-9 ? end : progress_ + stride;
      place(reached);
      bool is_slow = true;
      for (std::size_t i = 0; i < next_.actuators.size(); ++i) {
        is_slow &= std::abs(next_.actuators[i] - servo_.guard().command().actuators[i]) <=
                   servo_.slow_stride(i);
      }
      if (is_slow || stride < 1e-9) return reached;
    }
  }

  Servo& servo_;
  double stride_;
  std::array<Vector, 3> past_;  // The newest first.
  double progress_ = 0.0;
  bool has_stepped_ = false;
  bool is_coasting_ = false;
  Target next_;
};

}  // namespace

std::unique_ptr<Drive> make_continuous_drive(Servo& servo, const MotionSettings& settings) {
  return std::make_unique<ContinuousDrive>(servo, settings);
}

}  // namespace seam::lab
