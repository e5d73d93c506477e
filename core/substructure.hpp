#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/dof.hpp"
#include "core/sparse_matrix.hpp"

namespace seam {

class BatchSolver;
class LinkStatus;

/// Components along x, y and z.
using Vector3 = std::array<double, 3>;

/// Displacement, velocity and acceleration, relative to the ground, one value a DOF.
struct Motion {
  Vector displacement;
  Vector velocity;
  Vector acceleration;

  static Motion at_rest(std::size_t dofs) { return {Vector(dofs), Vector(dofs), Vector(dofs)}; }
  bool operator==(const Motion&) const = default;
};

/// A named input, such as a voltage, or output, such as a storey drift.
struct Signal {
  std::string name;
  std::string unit;                     ///< The SI unit, such as "V" or "m/s"; empty if none.
  std::optional<double> default_value;  ///< Of an input that an experiment may leave out.
};

struct Description {
  std::string kind;  ///< What answers, for people to read.
  std::vector<Point> points;
  std::vector<Signal> inputs;
  std::vector<Signal> outputs;
  Vector3 own_mass{};                ///< The mass that it holds, in each direction.
  bool needs_ground_motion = false;  ///< Its force depends on the ground's acceleration.
  bool can_revert = false;           ///< A trial leaves no trace until it is committed.
  bool can_reset = false;
  bool measures_motion = false;  ///< Every answer holds the motion that it really reached.
  bool is_hardware = false;      ///< A specimen: no history may ever be replayed to it.
  bool is_real_time = false;     ///< It moves at full speed, and its answers pace the run.
  bool is_simulated = false;     ///< The hardware is a simulation.
  bool can_rehearse = false;
  bool can_rehearse_motion = false;  ///< With no model of the specimen; see Setup.
  /// What it must stay within, for people to read, such as "stroke of jack" or "trained velocity".
  std::vector<std::string> limits;
  double step_duration = 0.0;  ///< The least wall time of a step, such as a rig's ramp and hold.
};

/// Derivatives of the force by the displacement, velocity and acceleration. A matrix with no rows
/// is not known, which for damping and mass is taken as zero.
struct Matrices {
  SparseMatrix stiffness;
  SparseMatrix damping;
  SparseMatrix mass;
};

/// What a substructure knows of its linear behaviour at rest.
struct Declaration {
  /// How the force of one dynamic step follows that step's command. Mass behind a spring is not
  /// in these: within a step, a tuned mass damper is its spring and its dashpot.
  Matrices step;
  /// How the force follows slow motion, for statics and periods: a tuned mass damper is then its
  /// mass. Needed only where inner DOFs make it differ from `step`.
  std::optional<Matrices> slow;

  const Matrices& in_slow_motion() const { return slow ? *slow : step; }
};

struct Setup {
  double step = 0.0;  ///< The time step of the dynamic stage.
  /// The user accepts answers from beyond the range that a trained model has seen.
  bool allow_extrapolation = false;
  /// Hardware must not move: a stand-in answers, and the remarks say what the test would need.
  /// Only for hardware that can rehearse.
  bool rehearsal = false;
  /// The rehearsal's stand-in resists nothing, so only the motion is judged against the limits.
  /// Only for hardware that can rehearse motion.
  bool motion_alone = false;
  /// For hardware that an earlier run has left displaced: the displacement that its present place
  /// stands for. Empty for zero.
  Vector present_displacement;
  std::string run_id;
  /// For hardware, when a run that was cut off goes on: the number of its trials that the journal
  /// holds. It may have taken one more, which it will be asked again and must not move to twice.
  std::optional<std::uint64_t> resumed_after;
};

enum class Stage { statics, dynamics };

struct Command {
  Stage stage = Stage::dynamics;
  /// In the dynamic stage, the time at the end of the step. In a static one, 0.
  double time = 0.0;
  /// The time since the last commit. It is 0 in a static stage, and in the first command of the
  /// dynamic stage, which brings the starting motion: inner DOFs then follow as in statics.
  double time_step = 0.0;
  Motion motion;
  Vector3 ground_acceleration{};
  /// The part of gravity that acts so far, such as (0, 0, -9.81), on the substructure's own mass.
  Vector3 gravity{};
  Vector inputs;      ///< In the order of the description.
  bool final = true;  ///< No other trial will follow in this step.
  bool wants_tangent = false;
};

struct Answer {
  /// The restoring force at each DOF: +k u for a spring. It includes the inertia and the weight of
  /// the substructure's own mass.
  Vector force;
  Vector outputs;
  Motion measured;   ///< Empty unless the description has `measures_motion`.
  Matrices tangent;  ///< When wanted and known: the derivatives at this trial, in this stage.
  /// The share of each limit that this trial uses, 1 being all of it. Empty if that is not known.
  Vector nearness;
};

/// Consecutive dynamic steps. Each vector holds one row a step, row after row.
struct History {
  double step = 0.0;
  /// 0 for a history that starts from rest, with its first row at t = 0. Otherwise the history
  /// goes on from the one played before it.
  std::int64_t first_step = 0;
  Motion motion;
  Vector ground_acceleration;  ///< Three values a row.
  Vector inputs;
  /// A pass of an iteration, which may go where the solution never does. Whatever a substructure
  /// holds against such a history goes into its remarks, and does not fail the pass.
  bool provisional = false;

  std::size_t steps() const { return ground_acceleration.size() / 3; }
};

/// The answers to a History, one row a step.
struct Played {
  Vector force;
  Vector outputs;
};

/// What a substructure has to say about all that it did since it was last at rest.
struct Remarks {
  std::vector<std::pair<std::string, double>> figures;  ///< Named as keys of summary.json.
  std::vector<std::string> warnings;                    ///< What limits trust in the results.
};

/// A part of a structure: interface motion in, restoring force out, in SI units. A solver, a
/// trained model, a specimen and the proxy of a remote node all look like this.
///
/// The order of calls:
///   1. `describe`, at any time. Nothing moves.
///   2. `start`, once. Nothing moves.
///   3. For each step, one trial (`ask`, then `answer`), or several if it can revert; then
///      `commit`. Every trial works from the last committed state. Between steps, `reset` or
///      `play`.
///   4. `stop`, once, also after a failure.
///
/// Any call may throw Error. After that only `stop` is called.
class Substructure {
 public:
  virtual ~Substructure() = default;

  virtual const Description& describe() const = 0;
  virtual Declaration start(const Setup& setup) = 0;

  /// Begins a trial and returns at once, so that all can be asked before any is awaited. `command`
  /// stays alive and unchanged until the next `ask`, or the end of `commit`.
  virtual void ask(const Command& command) = 0;
  /// Awaits the trial. The answer stays valid until the next `ask`.
  virtual const Answer& answer() = 0;
  /// Ends the step of the last trial, at the integrator's corrected motion. A specimen stays where
  /// it is; whatever can be computed again moves on to `motion`.
  virtual void commit(const Motion& motion) = 0;

  /// Returns to the state after `start`. Only if the description has `can_reset`.
  virtual void reset();
  /// Asks and commits each row of `history`, after a reset if its first step is 0.
  virtual Played play(const History& history);

  virtual Remarks stop() { return {}; }

  /// Not null for a solver that cannot be stepped. It then takes no trials, and is not played.
  virtual BatchSolver* batch_solver() { return nullptr; }
  /// Not null if it answers from another process.
  virtual std::shared_ptr<const LinkStatus> link() const { return nullptr; }
};

/// Makes a new substructure at rest, with a state of its own. Safe to call from any thread.
using SubstructureFactory = std::function<std::unique_ptr<Substructure>()>;

/// A substructure that computes in this process: it writes `respond`, and gets `ask` and `answer`.
class LocalSubstructure : public Substructure {
 public:
  const Description& describe() const final { return description_; }
  void ask(const Command& command) final { command_ = &command; }
  const Answer& answer() final {
    respond(*command_, answer_);
    return answer_;
  }

 protected:
  explicit LocalSubstructure(Description description);

  /// Fills `answer`, whose vectors have their sizes already, and leaves the committed state alone.
  virtual void respond(const Command& command, Answer& answer) = 0;
  /// The last trial's command, for `commit`.
  const Command& last_command() const { return *command_; }

 private:
  Description description_;
  const Command* command_ = nullptr;
  Answer answer_;
};

}  // namespace seam
