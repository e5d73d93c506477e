#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "coordinator/damping.hpp"
#include "coordinator/experiment.hpp"
#include "coordinator/inputs.hpp"
#include "core/dynamics/assembly.hpp"
#include "core/dynamics/equation.hpp"

namespace seam {

/// An experiment joined to its substructures. Construct it, `start` it, step it, and `stop` it; if
/// an error comes between, the destructor tells the substructures.
class Structure {
 public:
  /// Whether a substructure that cannot revert may be moved to probe its stiffness.
  enum class Probing { may_move, must_not_move };

  /// Checks that the experiment fits `substructures`, one for each of its own. Nothing moves.
  /// Throws Error (input). `experiment` must outlive this. Those in `unstepped` will take whole
  /// histories only, and so need neither a stiffness nor to revert.
  Structure(const Experiment& experiment, std::vector<std::unique_ptr<Substructure>> substructures,
            Probing probing, std::set<std::size_t> unstepped = {});
  /// The started `original`, with a stand-in at the place of each substructure. It keeps the
  /// original's inputs and damping, and is started.
  Structure(const Structure& original, std::vector<std::unique_ptr<Substructure>> stand_ins);
  Structure(const Structure&) = delete;
  Structure& operator=(const Structure&) = delete;
  ~Structure();

  /// Call before `start`, so that no hardware moves. Throws Error (input) if some would.
  void rehearse();
  /// Starts the substructures, finds their stiffness, and forms the equation of motion.
  void start(bool allow_extrapolation, const std::string& run_id = {});
  Remarks stop();
  /// Whether a stiffness, and so the equation, is still unknown because nothing was to move.
  bool awaits_probing() const;

  /// Not if it runs in real time, or has a simulated specimen that ends with this process.
  bool can_be_resumed() const;
  bool is_rehearsal() const { return is_rehearsal_; }
  const Experiment& experiment() const { return experiment_; }
  Assembly& assembly() const { return *assembly_; }
  const Inputs& inputs() const { return inputs_; }
  const Equation& equation() const { return equation_; }
  /// A sentence for each of the experiment's damping rules.
  const std::vector<std::string>& damping_accounts() const { return damping_accounts_; }

 private:
  const Experiment& experiment_;
  std::set<std::size_t> unstepped_;
  std::vector<DampingRule> damping_rules_;
  Inputs inputs_;
  std::unique_ptr<Assembly> assembly_;
  Equation equation_;
  std::vector<std::string> damping_accounts_;
  bool is_rehearsal_ = false;
  bool is_running_ = false;
};

/// Reaches, or starts, the node of each of the experiment's substructures.
std::vector<std::unique_ptr<Substructure>> open_substructures(const Experiment& experiment,
                                                              const NodeOptions& options);

}  // namespace seam
