#include "numerical_client/batch/batch_node.hpp"

#include <algorithm>

#include <spdlog/spdlog.h>

#include "core/dynamics/vectors.hpp"
#include "core/error.hpp"
#include "core/files/new_folder.hpp"
#include "numerical_client/batch/resampling.hpp"

namespace seam {
namespace {

namespace fs = std::filesystem;

class BatchNode final : public LocalSubstructure, BatchSolver {
 public:
  explicit BatchNode(std::shared_ptr<const BatchJob> job)
      : LocalSubstructure({.kind = "batch",
                           .points = job->interface.points,
                           .needs_ground_motion = true,
                           .can_reset = true}),
        job_(std::move(job)) {}

  Declaration start(const Setup&) override { return {}; }
  void commit(const Motion&) override { refuse(); }
  void reset() override {}
  BatchSolver* batch_solver() override { return this; }

  Motion solve(const LoadHistory& history) override {
    const GroundHistory ground = integrate_ground(history);
    check(history, ground);
    try {
      const fs::path pass = prepare(history, ground);
      Motion motion = run(pass, history.step, ground);
      tidy_after(pass);
      return motion;
    } catch (const fs::filesystem_error& error) {
      throw Error(ErrorKind::system, "Cannot set up the solver's folder: {}", error.what());
    }
  }

  Remarks stop() override {
    std::error_code not_empty;
    fs::remove(folder_, not_empty);
    return {};
  }

 private:
  void respond(const Command&, Answer&) override { refuse(); }

  [[noreturn]] static void refuse() {
    throw Error(ErrorKind::input,
                "A batch solver takes only whole histories, and cannot be stepped. Use 'seam "
                "iterate', with this substructure as the structure.");
  }

  void check(const LoadHistory& history, const GroundHistory& ground) const {
    if (history.steps() < 2) {
      throw Error(ErrorKind::input, "A batch solver needs a history of at least one step.");
    }
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const auto moves_ground = [&](const auto& input) { return input.content.moves_ground(axis); };
      if (largest_magnitude(ground[axis].acceleration) > 0.0 &&
          std::ranges::none_of(job_->templates, moves_ground)) {
        throw Error(
            ErrorKind::input,
            "The ground moves in {0}, but no template of the batch solver has a gap for that. "
            "Add {{{{ground_acceleration {0}}}}}.",
            dof_names[axis]);
      }
    }
  }

  fs::path prepare(const LoadHistory& history, const GroundHistory& ground) {
    if (folder_.empty()) {
      folder_ = make_dated_folder(job_->folder, "seam-passes");
      // The temporary folder is shared, and a model may be confidential.
      fs::permissions(folder_, fs::perms::owner_all);
      spdlog::info("The batch solver works in {}.", folder_.string());
    }
    const fs::path pass = folder_ / fmt::format("pass-{:03}", ++passes_);
    const auto place = [&](const fs::path& name) {
      fs::create_directories((pass / name).parent_path());
      return pass / name;
    };
    for (const auto& file : job_->files) {
      fs::copy(file.content, place(file.name), fs::copy_options::recursive);
    }
    for (const auto& input : job_->templates)
      input.content.fill(place(input.name), history, ground);
    return pass;
  }

  Motion run(const fs::path& pass, double step, const GroundHistory& ground) const {
    try {
      job_->commands.run(pass);
      return resample(read_solver_output(job_->output, job_->interface, pass), job_->output,
                      dofs_of(job_->interface.points), step, ground);
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::interrupted) throw;
      // Output that cannot be read is most often what a failing solver left.
      throw Error(ErrorKind::numerical, "The batch solver failed in {}\n{}{}", pass.string(),
                  error.what(), job_->commands.log_endings(pass));
    }
  }

  /// A folder that cannot be removed is no reason to lose hours of work.
  void tidy_after(const fs::path& pass) {
    std::error_code ignored;
    if (job_->keep == Keep::last) fs::remove_all(std::exchange(last_pass_, pass), ignored);
    if (job_->keep == Keep::none) fs::remove_all(pass, ignored);
  }

  std::shared_ptr<const BatchJob> job_;
  fs::path folder_;
  fs::path last_pass_;
  int passes_ = 0;
};

}  // namespace

std::unique_ptr<Substructure> make_batch_node(std::shared_ptr<const BatchJob> job) {
  return std::make_unique<BatchNode>(std::move(job));
}

}  // namespace seam
