#include "coordinator/live/feed.hpp"

#include <ctime>

#include "coordinator/results/tracking.hpp"

namespace seam {
namespace {

constexpr double gauge_interval = 0.05;

/// Good to a few milliseconds, at a fifth of the cost of the steady clock.
double coarse_seconds() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

}  // namespace

LiveFeed::LiveFeed(live::Board* board, RunControls* controls, const Summary& summary)
    : board_(board), controls_(controls) {
  if (controls_ != nullptr) controls_->set_logging(true);
  if (board_ == nullptr) return;
  board_->change([&](live::News& news) {
    news.title = summary.title;
    news.folder = summary.folder.string();
  });
}

LiveFeed::~LiveFeed() {
  if (controls_ == nullptr) return;
  controls_->on_pause({});
  controls_->set_logging(false);
}

void LiveFeed::show(const Structure& structure) {
  if (board_ == nullptr) return;
  picture_ = std::make_shared<live::Picture>(std::move(scenery_.emplace(structure).scene));
  picture_->last_step = structure.experiment().analysis.steps;
  for (std::size_t i = 0; i < picture_->scene.parts.size(); ++i) {
    if (!picture_->scene.parts[i].limits.empty()) limited_.push_back(i);
  }
  board_->change([&](live::News& news) { news.picture = picture_; });
}

void LiveFeed::follow(const EnergyBalance& energy, const Tracking& tracking) {
  if (board_ == nullptr) return;
  energy_ = &energy;
  tracking_ = &tracking;
  if (controls_ == nullptr) return;
  controls_->on_pause([this] {
    finish();
    for (const live::Part& part : picture_->scene.parts) {
      if (part.link) part.link->refresh();
    }
  });
}

void LiveFeed::join(std::vector<Observer*>& observers) {
  if (board_ != nullptr) observers.push_back(this);
}

void LiveFeed::show_residuals(const Vector& residuals, double tolerance) {
  if (board_ == nullptr) return;
  board_->change([&](live::News& news) {
    news.residuals = residuals;
    news.tolerance = tolerance;
  });
}

void LiveFeed::end(const Summary& summary, bool can_be_resumed) {
  if (board_ == nullptr) return;
  board_->change([&](live::News& news) {
    news.ending = name_of(summary.status);
    news.can_be_resumed = can_be_resumed;
    news.reason = summary.reason;
    news.warnings = summary.remarks.warnings;
  });
}

void LiveFeed::observe(const Step& step) {
  if (step.is_dynamic() && step.number == 0) picture_->traces.restart(step.last + 1);
  trace(step, step.is_dynamic() ? step.loading.command.time : static_steps_++);
  live::Meter* meter = picture_->meters.data();
  for (const std::size_t member : limited_) {
    const Vector& nearness = step.assembly.members()[member].answer->nearness;
    const std::size_t limits = picture_->scene.parts[member].limits.size();
    for (std::size_t i = 0; i < std::min(limits, nearness.size()); ++i) meter[i].set(nearness[i]);
    meter += limits;
  }
  picture_->stage.store(step.stage, std::memory_order_relaxed);
  picture_->step.store(step.number, std::memory_order_relaxed);
  picture_->last_step.store(step.last, std::memory_order_relaxed);
  const double time = coarse_seconds();
  if (time < gauges_due_ && step.number != step.last) return;
  gauges_due_ = time + gauge_interval;
  post_gauges(step.state.motion.displacement, /*may_wait=*/false);
}

void LiveFeed::finish() {
  if (energy_ != nullptr) post_gauges(energy_->displacement(), /*may_wait=*/true);
}

void LiveFeed::trace(const Step& step, double time) {
  live::Traces& traces = picture_->traces;
  const Motion& motion = step.state.motion;
  std::size_t track = 0;
  for (const std::size_t dof : scenery_->responses)
    traces.put(track++, time, motion.displacement[dof], motion.acceleration[dof]);
  for (const auto& [index, dof] : scenery_->loops) {
    const Assembly::Member& member = step.assembly.members()[index];
    const Vector& measured = member.answer->measured.displacement;
    const Vector& reached = measured.empty() ? member.command.motion.displacement : measured;
    traces.put(track++, time, reached[dof], member.answer->force[dof]);
  }
  traces.advance();
}

void LiveFeed::post_gauges(const Vector& displacement, bool may_wait) {
  gauges_.shape.clear();
  for (const int dof : scenery_->shape)
    gauges_.shape.push_back(dof < 0 ? 0.0F : static_cast<float>(displacement[dof]));
  if (energy_ != nullptr) {
    gauges_.energy_error = energy_->energies().relative_error;
    Remarks remarks;
    tracking_->add_figures(remarks);
    gauges_.figures = std::move(remarks.figures);
  }
  picture_->post(gauges_, may_wait);
}

}  // namespace seam
