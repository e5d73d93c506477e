#pragma once

#include "core/files/field.hpp"
#include "numerical_client/batch/commands.hpp"
#include "numerical_client/batch/input_template.hpp"
#include "numerical_client/batch/solver_output.hpp"

namespace seam {

/// Which folders of passes that succeeded stay on the disk. That of a failure always does.
enum class Keep { last, all, none };

/// How to solve one history with a program that cannot be stepped.
struct BatchJob {
  /// Something that goes into each pass's folder, under `name`.
  template <typename Content>
  struct Input {
    std::filesystem::path name;
    Content content;
  };

  BatchInterface interface;
  std::vector<Input<std::filesystem::path>> files;
  std::vector<Input<InputTemplate>> templates;
  SolverCommands commands;
  OutputLayout output;
  std::filesystem::path folder;  ///< In which each run makes a new folder for its passes.
  Keep keep = Keep::last;
};

/// A substructure that offers a `batch_solver`, and refuses to be stepped or played.
std::unique_ptr<Substructure> make_batch_node(std::shared_ptr<const BatchJob> job);

/// The node file that docs/batch-solvers.md describes. Throws Error (input).
SubstructureFactory read_batch_node(const Field& file);

}  // namespace seam
