#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/drive/request.hpp"
#include "core/substructure.hpp"

namespace seam {

/// Makes so many substructures of one node, for one new run.
using RunOpener = std::function<std::vector<std::unique_ptr<Substructure>>(std::size_t count)>;

/// What became of one clause of the contract.
struct Finding {
  enum class Verdict { kept, broken, not_checked };

  std::string clause;
  Verdict verdict = Verdict::not_checked;
  std::string evidence;
  std::string advice;  ///< What to change, if it is broken.
};

/// The step that a check takes unless it is given another.
constexpr double usual_contract_step = 0.005;

/// Hardware, or what may be hardware since it can neither revert nor reset.
bool may_be_specimen(const Description& description);

/// Tells whether a node keeps the contract of Substructure. Each clause opens a run of its own,
/// takes it through the same random history in its own way, and compares the answers with those of
/// plain stepping. `motion` may set the amplitude, the DOFs, the inputs and the step.
///
/// Throws Error: input, before anything has started, for a batch solver or what may be a specimen;
/// and the node's own if it fails in plain stepping.
std::vector<Finding> check_contract(const RunOpener& open, DriveRequest motion);

}  // namespace seam
