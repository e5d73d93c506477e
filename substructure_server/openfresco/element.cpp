#include "substructure_server/openfresco/element.hpp"

#include <limits>

#include "core/dynamics/probe.hpp"
#include "core/dynamics/vectors.hpp"
#include "core/error.hpp"

namespace seam::openfresco {
namespace {

/// Stands in until the client's own step is known.
constexpr double nominal_step = 0.01;
/// In m or rad.
constexpr double probe_size = 1e-6;

bool is_finite(const Motion& motion) {
  return all_finite(motion.displacement) && all_finite(motion.velocity) &&
         all_finite(motion.acceleration);
}

Motion held_still(const Motion& motion) {
  Motion still = Motion::at_rest(motion.displacement.size());
  still.displacement = motion.displacement;
  return still;
}

}  // namespace

Element::Element(SubstructureFactory factory, const ElementOptions& options)
    : factory_(std::move(factory)),
      options_(options),
      node_(factory_()),
      dofs_(dofs_of(node_->describe().points)),
      committed_{Motion::at_rest(dofs_.size())},
      trial_(committed_),
      command_{.inputs = options.inputs},
      not_a_force_(dofs_.size(), std::numeric_limits<double>::quiet_NaN()) {}

void Element::set_trial(const Motion& motion, double time) {
  if (!std::isfinite(time)) throw Error(ErrorKind::numerical, "The client sent the time {}.", time);
  if (evaluated_ && !can_revert() && motion.displacement != evaluated_->motion.displacement) {
    throw Error(
        ErrorKind::safety,
        "At t = {:g} the client sent a second, different displacement before a commit. A "
        "specimen cannot go back, so it stays at the first. Use AlphaOS or NewmarkExplicit, "
        "with algorithm Linear.",
        time);
  }
  const Motion& last = committed_.motion;
  const bool keeps_rates =
      motion.velocity == last.velocity && motion.acceleration == last.acceleration;
  if (!is_step_open_) {
    // A static step leaves the rates as they were. So does a dynamic one, but only at rest.
    const bool is_at_rest = keeps_rates && largest_magnitude(last.velocity) == 0.0 &&
                            largest_magnitude(last.acceleration) == 0.0;
    trial_.stage = is_at_rest ? committed_.stage : Stage::statics;
  }
  if (!keeps_rates) trial_.stage = Stage::dynamics;
  trial_.motion = motion;
  trial_.time = time;
  // A client sends the committed state when the element is made, and after a step that failed.
  is_step_open_ = motion != last || time != committed_.time || (evaluated_ && !can_revert());
}

double Element::time_step() const {
  if (trial_.stage == Stage::statics) return 0.0;
  // After its static stages a script usually sets the clock back to 0.
  const bool was_set_back = committed_.stage == Stage::statics && trial_.time <= committed_.time;
  const double step = std::max(trial_.time - (was_set_back ? 0.0 : committed_.time), 0.0);
  return setup_ && std::abs(step - setup_->step) < 1e-6 * step ? setup_->step : step;
}

void Element::start() {
  const double step = is_step_open_ ? time_step() : 0.0;
  if (!setup_) {
    const double guess = trial_.time > 0.0 ? std::min(trial_.time, nominal_step) : nominal_step;
    start_node(options_.step.value_or(step > 0.0 ? step : guess));
  }
  if (is_step_open_ && trial_.stage == Stage::dynamics && !start_time_) begin_dynamics();
}

void Element::start_node(double step) {
  declared_ = node_->start(setup_.emplace(Setup{.step = step}));
  if (declared_.step.stiffness.rows() == 0 && can_revert()) {
    declared_.step.stiffness = probe_stiffness(*node_, {probe_size, probe_size, options_.inputs});
  }
  if (!mass_) mass_ = declared_.step.mass;
}

void Element::begin_dynamics() {
  const double step = time_step();
  if (!options_.step && step > 0.0 && step != setup_->step && can_revert()) {
    // It was started with a guess at the step, so a new one takes its place and its history.
    node_->stop();
    node_ = factory_();
    start_node(step);
    for (const Instant& instant : static_commits_) {
      ask(instant, 0.0, /*final=*/true);
      commit_node(instant);
    }
  }
  static_commits_.clear();
  start_time_ = trial_.time - step;
  const Instant opening{committed_.motion, *start_time_, Stage::dynamics};
  // A specimen that has already moved in this step stays there.
  if (evaluated_ && !can_revert()) return;
  ask(opening, 0.0, /*final=*/true);
  commit_node(opening);
  committed_ = opening;
}

void Element::ask(const Instant& instant, double time_step, bool final) {
  const bool is_dynamic = instant.stage == Stage::dynamics;
  command_.stage = instant.stage;
  command_.time = is_dynamic ? instant.time - start_time_.value_or(0.0) : 0.0;
  command_.time_step = time_step;
  command_.motion = instant.motion;
  if (!is_dynamic) command_.motion = held_still(instant.motion);
  Vector3& ground = command_.ground_acceleration;
  if (options_.record) {
    ground[axis_of(options_.direction)] = is_dynamic ? options_.record->at(instant.time) : 0.0;
  }
  command_.final = final || !can_revert();
  command_.wants_tangent = wants_tangent_ && offers_tangent_ && !command_.final;
  node_->ask(command_);
  answer_ = node_->answer();
  evaluated_ = instant;
  if (!all_finite(answer_.force)) {
    throw Error(ErrorKind::numerical, "The node answered a force that is NaN or infinite.");
  }
  if (command_.wants_tangent) offers_tangent_ = answer_.tangent.stiffness.rows() > 0;

  // The client's UniformExcitation acts on the element's mass matrix too.
  scratch_ = command_.motion.acceleration;
  for (std::size_t i = 0; i < dofs_.size(); ++i) {
    if (!is_rotation(dofs_[i])) scratch_[i] += ground[axis_of(dofs_[i])];
  }
  mass_->add_product(scratch_, answer_.force, -1.0);
  declared_.step.damping.add_product(command_.motion.velocity, answer_.force, -1.0);
}

void Element::commit_node(const Instant& instant) {
  if (instant.stage == Stage::dynamics) {
    node_->commit(instant.motion);
  } else {
    node_->commit(held_still(instant.motion));
  }
  committed_answer_ = answer_;
  evaluated_.reset();
}

void Element::evaluate(bool final) {
  start();
  if (!is_step_open_) {
    // Before the first step, a client may ask for the force at rest.
    if (committed_answer_.force.empty()) {
      ask(committed_, 0.0, /*final=*/true);
      commit_node(committed_);
    }
    answer_ = committed_answer_;
    evaluated_.reset();
    return;
  }
  if (evaluated_ && (!can_revert() || *evaluated_ == trial_)) return;
  // Newmark and CentralDifference open a step at the old displacement, with rates that only make
  // sense times a matrix. A nonlinear damper is better asked at the old rates too.
  Instant asked = trial_;
  if (!final && asked.motion.displacement == committed_.motion.displacement) {
    asked.motion = committed_.motion;
  }
  ask(asked, time_step(), final);
  evaluated_ = trial_;
}

void Element::commit() {
  if (!is_step_open_) return;
  if (!is_finite(trial_.motion)) {
    throw Error(
        ErrorKind::numerical,
        "The client committed a motion that is NaN or infinite: its analysis has diverged.");
  }
  evaluate(/*final=*/true);
  commit_node(trial_);
  committed_ = trial_;
  is_step_open_ = false;
  ++commits_;
  if (!start_time_ && !options_.step && can_revert()) static_commits_.push_back(committed_);
}

const Vector& Element::force() {
  if (!is_finite(trial_.motion)) return not_a_force_;
  evaluate(/*final=*/false);
  return answer_.force;
}

const Motion& Element::motion() {
  force();
  return answer_.measured.displacement.empty() ? trial_.motion : answer_.measured;
}

const SparseMatrix& Element::initial_stiffness() {
  start();
  const Matrices& matrices =
      trial_.stage == Stage::dynamics ? declared_.step : declared_.in_slow_motion();
  if (matrices.stiffness.rows() == 0) {
    throw Error(ErrorKind::input,
                "The client asks for the stiffness of a specimen that declares none. Give it in "
                "the specimen's node file.");
  }
  return matrices.stiffness;
}

const SparseMatrix& Element::tangent_stiffness() {
  if (can_revert() && offers_tangent_) {
    // From now on every answer brings a tangent along, which saves asking twice.
    if (!wants_tangent_ && is_step_open_) evaluated_.reset();
    wants_tangent_ = true;
    force();
    if (answer_.tangent.stiffness.rows() > 0) return answer_.tangent.stiffness;
  }
  return initial_stiffness();
}

const SparseMatrix& Element::damping() {
  if (is_step_open_) trial_.stage = Stage::dynamics;
  start();
  return declared_.step.damping;
}

const SparseMatrix& Element::mass() {
  start();
  return *mass_;
}

}  // namespace seam::openfresco
