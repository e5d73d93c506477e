#include "numerical_client/opensees/stepper.hpp"

#include "core/dynamics/vectors.hpp"
#include "core/holding.hpp"
#include "core/signals/hermite.hpp"

namespace seam::opensees {
namespace {

/// Seam's own nodes, elements, patterns and parameters lie above any that users number.
constexpr int first_tag = 2'000'000'000;
constexpr int load_steps = 10;
constexpr int most_halvings = 6;

struct Method {
  std::vector<Word> algorithm;
  int most_iterations;
};

const Method newton{{"Newton"}, 25};
const Method factored_once{{"Linear", "-factorOnce"}, 1};
const std::array<Method, 2> last_resorts = {
    {{{"KrylovNewton"}, 100}, {{"ModifiedNewton", "-initial"}, 1000}}};
const Call average_acceleration{"integrator", {"Newmark", 0.5, 0.25}};

int own_tag(std::size_t index) { return first_tag + static_cast<int>(index); }

/// The script may have gone on to nodes with other DOFs.
Call builder_for(const Model& model, const Model::NodeDof& dof) {
  return {"model", {"basic", "-ndm", model.dimensions, "-ndf", dof.node_dofs}};
}

Calls select(const Method& method, const NodeFile& file) {
  return {{"test", {"NormDispIncr", file.tolerance / file.units.length, method.most_iterations}},
          {"algorithm", method.algorithm}};
}

Stepper::Target halfway(const Stepper::Target& from, const Stepper::Target& to) {
  Stepper::Target middle = to;
  middle.time_step /= 2.0;
  auto& [u, v, a] = middle.motion;
  for (std::size_t i = 0; i < u.size(); ++i) {
    a[i] = (from.motion.acceleration[i] + a[i]) / 2.0;
    if (to.time_step == 0.0) {
      u[i] = (from.motion.displacement[i] + u[i]) / 2.0;
      continue;
    }
    const Hermite path(from.motion.displacement[i], from.motion.velocity[i], u[i], v[i],
                       to.time_step);
    u[i] = path.displacement(0.5);
    v[i] = path.velocity(0.5);
  }
  for (std::size_t axis = 0; axis < 3; ++axis) {
    double& ground = middle.ground_acceleration[axis];
    ground = (from.ground_acceleration[axis] + ground) / 2.0;
  }
  return middle;
}

}  // namespace

Stepper::Stepper(Interpreter& opensees, const NodeFile& file, const Model& model, Vector springs)
    : opensees_(opensees),
      file_(file),
      model_(model),
      springs_(std::move(springs)),
      shaken_axes_(model.mass == Vector3{} ? 0 : model.dimensions),
      state_{.target = {Motion::at_rest(springs_.size())},
             .force = Vector(springs_.size()),
             .force_change = Vector(springs_.size()),
             .shortfall = Vector(springs_.size()),
             .outputs = Vector(model.outputs.size())} {
  read_displacements_ = opensees.define(model.read_field("nodeDisp"));
  const Vector field = displacements();
  for (std::size_t i = 0; i < springs_.size(); ++i) {
    origin_.push_back(field[model.interface[i]] * model.motion_unit[i]);
  }
  attach_springs();
  add_drives();

  static_step_ = opensees.define(step_calls(/*is_dynamic=*/false));
  dynamic_step_ = opensees.define(step_calls(/*is_dynamic=*/true));
  Calls rates = model.write_field("setNodeVel");
  append(rates, model.write_field("setNodeAccel", model.dofs.size()));
  write_rates_ = opensees.define(rates);

  // The first step finds what the interface carries, and the second takes that off the springs.
  const Target rest = state_.target;
  step(rest);
  step(rest);
}

void Stepper::allow_kicks(const std::vector<std::size_t>& dofs) {
  Calls calls;
  std::size_t slot = 3 * springs_.size() + shaken_axes_ + 1;
  for (const std::size_t i : dofs) {
    calls.push_back({"addNodeVel", {model_.dofs[i].node, model_.dofs[i].number, Slot{slot++}}});
  }
  append(calls, step_calls(/*is_dynamic=*/true));
  kicked_step_ = opensees_.define(calls);
}

void Stepper::attach_springs() {
  Calls calls = {{"wipeAnalysis"}};
  for (std::size_t i = 0; i < springs_.size(); ++i) {
    const Model::NodeDof& dof = model_.dofs[model_.interface[i]];
    const auto& [node, number, axis, node_dofs] = dof;
    const int tag = own_tag(i);
    Call anchor{"node", {tag}};
    for (const double place : opensees_.evaluate({values_of("nodeCoord", {node})})) {
      anchor.words.emplace_back(place);
    }
    Call fix{"fix", std::vector<Word>(node_dofs + 1, 1)};
    fix.words[0] = tag;
    const double stiffness = springs_[i] * model_.motion_unit[i] / model_.force_unit[i];
    append(calls, {{"remove", {"sp", node, number}},
                   builder_for(model_, dof),
                   anchor,
                   fix,
                   {"uniaxialMaterial", {"Elastic", tag, stiffness}},
                   {"element", {"zeroLength", tag, tag, node, "-mat", tag, "-dir", number}}});
  }
  if (model_.has_loads && !model_.was_analysed) {
    append(calls, analysis(0.0));
    append(calls,
           {{"integrator", {"LoadControl", 1.0 / load_steps}}, values_of("analyze", {load_steps})});
  }
  append(calls, {{"loadConst", {"-time", 0.0}}});
  if (largest_magnitude(opensees_.evaluate(calls)) != 0.0) {
    opensees_.fail(ErrorKind::numerical, "the model cannot carry the script's loads.");
  }
}

// Each load, and the ground's acceleration along each axis, is a parameter of a constant pattern.
void Stepper::add_drives() {
  Calls calls;
  int tag = first_tag;
  for (const std::size_t i : model_.interface) {
    const Model::NodeDof& dof = model_.dofs[i];
    Call load{"load", std::vector<Word>(dof.node_dofs + 1, 0.0)};
    load.words[0] = dof.node;
    // Tcl wants a body after the pattern, if only an empty one. Python passes over it.
    append(calls, {builder_for(model_, dof),
                   {"timeSeries", {"Constant", tag}},
                   {"pattern", {"Plain", tag, tag, ""}},
                   load,
                   {"parameter", {tag, "loadPattern", tag, "loadAtNode", dof.node, dof.number}}});
    ++tag;
  }
  for (int direction = 1; direction <= shaken_axes_; ++direction, ++tag) {
    append(calls, {{"timeSeries", {"Constant", tag}},
                   {"pattern", {"UniformExcitation", tag, direction, "-accel", tag}},
                   {"parameter", {tag, "loadPattern", tag, "factor"}}});
  }
  opensees_.evaluate(calls);
}

// The slots: the drives; then in dynamics each DOF's velocity and acceleration, and the step.
Calls Stepper::step_calls(bool is_dynamic) const {
  Calls calls;
  std::size_t slot = 0;
  for (; slot < springs_.size() + shaken_axes_; ++slot) {
    calls.push_back({"updateParameter", {own_tag(slot), Slot{slot}}});
  }
  if (is_dynamic) {
    for (const std::size_t i : model_.interface) {
      for (const char* command : {"setNodeVel", "setNodeAccel"}) {
        calls.push_back(
            {command, {model_.dofs[i].node, model_.dofs[i].number, Slot{slot++}, "-commit"}});
      }
    }
    // An integrator reads the nodes' rates only when it is new.
    append(calls, {average_acceleration, values_of("analyze", {1, Slot{slot}})});
  } else {
    calls.push_back(values_of("analyze", {1}));
  }
  for (const std::size_t i : model_.interface) {
    calls.push_back(values_of("nodeDisp", {model_.dofs[i].node, model_.dofs[i].number}));
  }
  append(calls, model_.outputs);
  return calls;
}

Calls Stepper::analysis(double time_step) const {
  Calls calls = {{"wipeAnalysis"}};
  append(calls, model_.solver);
  append(calls, select(file_.is_linear ? factored_once : newton, file_));
  if (time_step > 0.0) {
    append(calls, {average_acceleration, {"analysis", {"Transient"}}});
  } else {
    append(calls, {{"integrator", {"LoadControl", 0.0}}, {"analysis", {"Static"}}});
  }
  return calls;
}

void Stepper::begin(const Target& target, std::span<const double> kick) {
  pending_ = target;
  const double step = target.time_step;
  if (step == 0.0 && state_.has_rates) {
    const Vector none(model_.dofs.size());
    set_rates(none, none);
  }
  state_.has_rates = step > 0.0;
  if (state_.analysis_step != step) opensees_.evaluate(analysis(state_.analysis_step = step));

  const auto& [u, v, a] = target.motion;
  slots_.clear();
  for (std::size_t i = 0; i < u.size(); ++i) {
    slots_.push_back((springs_[i] * u[i] + expected_force(i)) / model_.force_unit[i]);
  }
  for (int axis = 0; axis < shaken_axes_; ++axis) {
    slots_.push_back(target.ground_acceleration[axis] / file_.units.length);
  }
  if (step == 0.0) return opensees_.begin(static_step_, slots_);

  // The starting rates from which Newmark's rule arrives at the target's own.
  for (std::size_t i = 0; i < u.size(); ++i) {
    const double reached = state_.target.motion.displacement[i] - state_.shortfall[i];
    const double velocity = 2.0 / step * (u[i] - reached) - v[i];
    slots_.push_back(velocity / model_.motion_unit[i]);
    slots_.push_back((2.0 / step * (v[i] - velocity) - a[i]) / model_.motion_unit[i]);
  }
  slots_.push_back(step);
  slots_.insert(slots_.end(), kick.begin(), kick.end());
  opensees_.begin(kick.empty() ? dynamic_step_ : kicked_step_, slots_);
}

// With this in its load, a spring gives way only by what the force differs from it.
double Stepper::expected_force(std::size_t dof) const {
  return state_.force[dof] + state_.force_change[dof];
}

bool Stepper::converged() {
  const Vector& results = opensees_.finish();
  if (results.size() != 1 + springs_.size() + state_.outputs.size()) {
    opensees_.fail(ErrorKind::numerical, "OpenSees no longer gives all of the outputs.");
  }
  if (results[0] != 0.0) return false;
  const double* next = &results[1];
  for (std::size_t i = 0; i < springs_.size(); ++i) {
    const double reached = *next++ * model_.motion_unit[i] - origin_[i];
    state_.shortfall[i] = pending_.motion.displacement[i] - reached;
    const double force = expected_force(i) + springs_[i] * state_.shortfall[i];
    state_.force_change[i] = pending_.time_step > 0.0 ? force - state_.force[i] : 0.0;
    state_.force[i] = force;
  }
  for (std::size_t i = 0; i < state_.outputs.size(); ++i) {
    state_.outputs[i] = *next++ * file_.outputs[i].unit.in_si;
  }
  state_.target = pending_;
  return true;
}

void Stepper::finish() {
  if (converged()) return;
  recover(Target(pending_), most_halvings);
  opensees_.forget_printed();
}

// After a step that failed, which OpenSees has reverted.
void Stepper::recover(const Target& target, int halvings) {
  for (const Method& method : last_resorts) {
    report_holding();
    opensees_.forget_printed();
    opensees_.evaluate(select(method, file_));
    state_.analysis_step = target.time_step;
    begin(target);
    state_.analysis_step = -1.0;
    if (converged()) return;
  }
  if (halvings == 0) {
    opensees_.fail(ErrorKind::numerical,
                   "OpenSees finds no equilibrium, with any of three algorithms and in shorter "
                   "steps. The model may be unstable or have collapsed.");
  }
  Target half = halfway(state_.target, target);
  for (int part = 0; part < 2; ++part) {
    begin(half);
    if (!converged()) recover(half, halvings - 1);
    half = {target.motion, target.ground_acceleration, half.time_step};
  }
}

Vector Stepper::displacements() {
  opensees_.begin(read_displacements_, {});
  return opensees_.finish();
}

void Stepper::set_rates(Vector velocities, const Vector& accelerations) {
  velocities.insert(velocities.end(), accelerations.begin(), accelerations.end());
  opensees_.begin(write_rates_, velocities);
  opensees_.finish();
  state_.has_rates = true;
}

void Stepper::mark() {
  opensees_.branch();
  marks_.push_back(state_);
}

void Stepper::undo() {
  opensees_.drop();
  state_ = std::move(marks_.back());
  marks_.pop_back();
}

}  // namespace seam::opensees
