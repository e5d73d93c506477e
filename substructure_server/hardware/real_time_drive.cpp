#include <algorithm>

#include "core/error.hpp"
#include "core/time_histogram.hpp"
#include "substructure_server/hardware/drive.hpp"

namespace seam::lab {
namespace {

/// Motion of fewer than this many of an actuator's tolerances a second is lost in its noise.
constexpr double least_learning_speed = 10.0;

class RealTimeDrive final : public Drive {
 public:
  RealTimeDrive(Servo& servo, const MotionSettings& settings, std::int64_t ticks_a_step,
                Vector origin)
      : servo_(servo),
        settings_(settings),
        ticks_a_step_(ticks_a_step),
        most_coasted_(
            std::max<std::int64_t>(ticks_a_step, std::llround(settings.silence / servo.tick()))),
        origin_(std::move(origin)),
        expected_(origin_.size()),
        speeds_(origin_.size()),
        history_(most_coasted_ + 1, {servo.channels().blank_reading(), expected_, expected_}) {
    for (const Actuator& actuator : servo.channels().actuators) {
      compensators_.emplace_back(settings.compensation, servo.tick(),
                                 least_learning_speed * actuator.tolerance);
      tracking_errors_.emplace_back(0.05 / servo.tick(), servo.tick());
    }
  }

  void rest_at(const Goal& goal) override {
    from_ = to_ = goal;
    last_acceleration_ = goal.acceleration;
    next_ = servo_.guard().command();
    ticks_beyond_ = 0;
    is_moving_ = false;
    for (std::size_t i = 0; i < origin_.size(); ++i) {
      const double measured = servo_.guard().reading().displacement[i];
      compensators_[i].rest_at(next_.actuators[i] - origin_[i], measured - origin_[i]);
      tracking_errors_[i].rest_at(measured - goal.target.actuators[i]);
    }
  }

  void step(const Goal& goal, Arrival& arrival) override {
    if (!is_moving_) servo_.skip_idle_ticks();
    if (is_moving_ && servo_.woken()) {
      if (!turnarounds_) turnarounds_.emplace();
      turnarounds_->add(seconds_between(*servo_.woken(), now()));
    }
    is_moving_ = true;
    std::swap(from_, to_);
    take(goal);
    ticks_beyond_ -= ticks_a_step_;
    while (ticks_beyond_ < 0) {
      servo_.checkpoint();
      tick(/*has_target=*/true);
    }
    // If the rig has coasted past this step's end, it is answered from then, to catch up.
    arrival = history_[(ticks_ - ticks_beyond_) % history_.size()];
  }

  // The tick that ends a step is worth waiting for; one before it can be guessed as well.
  std::optional<Instant> coast_time() const override {
    if (!is_moving_) return std::nullopt;
    return servo_.due(ticks_beyond_ + 1 == ticks_a_step_ ? 1.5 : 0.25);
  }

  void coast() override {
    if (ticks_beyond_ >= most_coasted_) {
      throw Error(ErrorKind::safety, "No target has come from the coordinator for {:.3g} s.",
                  static_cast<double>(ticks_beyond_) * servo_.tick());
    }
    tick(/*has_target=*/ticks_beyond_ + 1 < ticks_a_step_);
  }

  void halt() override {
    if (!std::exchange(is_moving_, false)) return;
    const Target start = servo_.guard().command();
    const double ticks = std::ceil(braking_time() / servo_.tick());
    try {
      servo_.skip_idle_ticks();
      for (std::int64_t done = 1; static_cast<double>(done) < ticks; ++done) {
        next_ = servo_.guard().command();
        for (std::size_t i = 0; i < speeds_.size(); ++i) {
          next_.actuators[i] +=
              speeds_[i] * servo_.tick() * (1.0 - static_cast<double>(done) / ticks);
        }
        if (next_ == start) break;
        servo_.exchange(&next_);
      }
    } catch (const Error&) {
      // The controller is gone, or a limit is nearer still. The last command stands.
    }
  }

  void add_remarks(Remarks& remarks) const override {
    remarks.figures.emplace_back("ticks", deadlines_.ticks());
    remarks.figures.emplace_back("missed_deadlines", deadlines_.missed());
    if (turnarounds_) {
      remarks.figures.emplace_back("turnaround_median_s", turnarounds_->quantile(0.5));
      remarks.figures.emplace_back("turnaround_p99_s", turnarounds_->quantile(0.99));
    }
    for (std::size_t i = 0; i < compensators_.size(); ++i) {
      const Actuator& actuator = servo_.channels().actuators[i];
      if (actuator.controls_force) continue;
      remarks.figures.emplace_back(actuator.name + "_compensated_delay_s",
                                   compensators_[i].estimated_delay());
    }
  }

 private:
  double step_time() const { return static_cast<double>(ticks_a_step_) * servo_.tick(); }

  // An integrator that asks once a step sends the last step's acceleration, and a velocity that
  // keeps it. Their trend brings both up to date; without it the rig would lead by some 0.1 ms.
  void take(const Goal& goal) {
    to_ = goal;
    for (std::size_t i = 0; i < origin_.size(); ++i) {
      const double trend =
          goal.acceleration[i] - std::exchange(last_acceleration_[i], goal.acceleration[i]);
      to_.acceleration[i] += trend;
      to_.velocity[i] += trend * step_time() / 2.0;
    }
  }

  /// An actuator's target at the next tick: between the last two goals, or on from the last.
  Compensator::Terms reference(std::size_t i) const {
    const double ahead = static_cast<double>(ticks_beyond_ + 1) * servo_.tick();
    const double x = to_.target.actuators[i] - origin_[i];
    const double v = to_.velocity[i];
    const double a = to_.acceleration[i];
    if (ahead >= 0.0) return {x + ahead * (v + ahead * a / 2.0), v + ahead * a, a};
    const double step = step_time();
    const double back = -ahead / step;
    const double sag = back * (1.0 - back) * step * (v - from_.velocity[i]) / 2.0;
    return {std::lerp(x, from_.target.actuators[i] - origin_[i], back) - sag,
            std::lerp(v, from_.velocity[i], back), std::lerp(a, from_.acceleration[i], back)};
  }

  void tick(bool has_target) {
    const std::vector<Actuator>& actuators = servo_.channels().actuators;
    Arrival& arrival = history_[(ticks_ + 1) % history_.size()];
    next_.inputs = to_.target.inputs;
    for (std::size_t i = 0; i < actuators.size(); ++i) {
      const Compensator::Terms target = reference(i);
      expected_[i] = origin_[i] + target[0];
      next_.actuators[i] = actuators[i].controls_force
                               ? expected_[i]
                               : origin_[i] + compensators_[i].command(target);
      arrival.velocity[i] = target[1];
      arrival.acceleration[i] = target[2];
    }
    previous_ = servo_.guard().command().actuators;
    const bool is_late = servo_.exchange(&next_);
    ++ticks_;
    ++ticks_beyond_;
    arrival.reading = servo_.guard().reading();
    for (std::size_t i = 0; i < actuators.size(); ++i) {
      if (actuators[i].controls_force) continue;
      const double measured = arrival.reading.displacement[i];
      speeds_[i] = (next_.actuators[i] - previous_[i]) / servo_.tick();
      compensators_[i].learn(next_.actuators[i] - origin_[i], measured - origin_[i]);
      // Only the small difference from the target is filtered, so the rates are hardly late.
      const Compensator::Terms& error = tracking_errors_[i].push(measured - expected_[i]);
      arrival.velocity[i] += error[1];
      arrival.acceleration[i] += error[2];
    }
    servo_.guard().check_reading(expected_);
    deadlines_.count(is_late || !has_target);
  }

  /// Less than the usual time where a stroke limit is near, or a force is past its own.
  double braking_time() const {
    double time = settings_.stop_time;
    for (std::size_t i = 0; i < speeds_.size(); ++i) {
      const Limits& limits = servo_.channels().actuators[i].limits;
      if (!limits.force.holds(servo_.guard().reading().force[i]))
        time = std::min(time, settings_.stop_time / 5.0);
      if (speeds_[i] == 0.0) continue;
      const double end = speeds_[i] > 0.0 ? limits.stroke.most : limits.stroke.least;
      time = std::min(time, 1.9 * (end - servo_.guard().command().actuators[i]) / speeds_[i]);
    }
    return time;
  }

  Servo& servo_;
  const MotionSettings& settings_;
  std::int64_t ticks_a_step_;
  std::int64_t most_coasted_;
  Vector origin_;
  std::vector<Compensator> compensators_;
  std::vector<LowPass> tracking_errors_;

  Goal from_;
  Goal to_;
  Vector last_acceleration_;
  Target next_;
  Vector previous_;
  Vector expected_;
  Vector speeds_;
  std::vector<Arrival> history_;   // A ring, by tick.
  std::int64_t ticks_beyond_ = 0;  // Ticks done past the end of `to_`; below 0 within its step.
  std::int64_t ticks_ = 0;
  MissedDeadlines deadlines_{settings_.most_missed};
  // From the tick that ends a step, through the controller and the coordinator, to the next goal.
  std::optional<TimeHistogram> turnarounds_;
  bool is_moving_ = false;
};

}  // namespace

std::unique_ptr<Drive> make_real_time_drive(Servo& servo, const MotionSettings& settings,
                                            double step, const Vector& origin) {
  return std::make_unique<RealTimeDrive>(servo, settings, ticks_in_step(step, servo.tick()),
                                         origin);
}

std::int64_t ticks_in_step(double step, double tick) {
  const double ticks = std::round(step / tick);
  if (ticks < 1.0 || ticks > 1e6 || std::abs(ticks * tick - step) > 1e-6 * step) {
    throw Error(ErrorKind::input,
                "The step of {:g} s is not a whole number of the controller's ticks of {:.10g} s. "
                "Take {:.10g} s.",
                step, tick, std::clamp(ticks, 1.0, 1e6) * tick);
  }
  return static_cast<std::int64_t>(ticks);
}

}  // namespace seam::lab
