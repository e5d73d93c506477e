#include "coordinator/iteration/iterate.hpp"

#include <algorithm>
#include <chrono>

#include <spdlog/spdlog.h>

#include "coordinator/iteration/pass_store.hpp"
#include "coordinator/iteration/played_side.hpp"
#include "coordinator/iteration/solution.hpp"
#include "coordinator/iteration/structure_side.hpp"
#include "coordinator/live/feed.hpp"
#include "coordinator/outcome.hpp"
#include "coordinator/results/recorders.hpp"
#include "coordinator/results/resolved_inputs.hpp"
#include "core/interrupt.hpp"
#include "core/names.hpp"

namespace seam {
namespace {

namespace fs = std::filesystem;
using Method = Accelerator::Method;

fs::path passes_in(const fs::path& folder) { return folder / "passes"; }
fs::path request_in(const fs::path& folder) { return passes_in(folder) / request_file_name; }

void stop_if_interrupted() {
  if (interrupted()) throw Error(ErrorKind::interrupted, "The user stopped the iteration.");
}

IterationChoice read_choice(const Request& request, IterationChoice choice) {
  choice.tolerance = request.tolerance.value_or(choice.tolerance);
  choice.most_runs = request.most_runs.value_or(choice.most_runs);
  if (choice.tolerance < choice.least_tolerance || choice.tolerance > choice.most_tolerance) {
    throw Error(ErrorKind::input, "--tolerance is {}; expected from {:g} to {:g}, such as 0.001.",
                choice.tolerance, choice.least_tolerance, choice.most_tolerance);
  }
  if (choice.most_runs < 1 || choice.most_runs > choice.most_runs_limit) {
    throw Error(ErrorKind::input, "--max-runs is {}; expected from 1 to {}.", choice.most_runs,
                choice.most_runs_limit);
  }
  return choice;
}

Method read_method(const std::optional<std::string>& name, const Split& split) {
  if (!name) return split.batch_solver ? Method::forces : Method::attached;
  const auto index = find_name(Accelerator::method_names(), *name);
  if (!index) {
    throw Error(ErrorKind::input, "--accelerator is '{}'; expected one of {}.", *name,
                list_names(Accelerator::method_names()));
  }
  const auto method = static_cast<Method>(*index);
  if (method == Method::attached && split.batch_solver) {
    throw Error(ErrorKind::input,
                "--accelerator is '{}', but a batch solver takes force histories alone. Take "
                "forces or none.",
                *name);
  }
  return method;
}

/// An experiment's two sides, started and found fit to iterate.
struct Sides {
  Sides(const Experiment& experiment, std::vector<std::unique_ptr<Substructure>> substructures,
        const Request& request)
      : split(split_experiment(experiment, substructures)),
        method(read_method(request.accelerator, split)),
        structure(experiment, std::move(substructures), Structure::Probing::may_move,
                  split.unstepped()),
        prelude(structure),
        played(structure, split, prelude) {
    refuse_inputs_from_played(structure, split);
    structure.start(request.allow_extrapolation);
    refuse_weight_of_played(structure, split);
    solver = StructureSide::of(structure, split, prelude);
  }

  Split split;
  Method method;
  Structure structure;
  Prelude prelude;
  PlayedSide played;
  std::unique_ptr<StructureSide> solver;
};

class Iteration {
 public:
  /// Takes up the passes that `folder` holds, if any. Throws Error (input), and solves nothing.
  Iteration(const Experiment& experiment, const Request& request, const RunOptions& options,
            RunFolder& folder);

  const Structure& structure() const { return sides_.structure; }
  Summary run();

 private:
  Accelerator make_accelerator() const;
  std::size_t passes() const { return store_.residuals().size(); }
  bool has_converged() const {
    return passes() > 0 && store_.residuals().back() <= choice_.tolerance;
  }
  /// The last answers were about as far from the applied force as from none, or further.
  bool is_far_off() const { return passes() > 0 && store_.residuals().back() > 0.9; }
  const char* likely_cause() const;
  void converge();
  void take_pass();
  [[noreturn]] void give_up() const;
  void write_results();

  const Experiment& experiment_;
  const RunOptions& options_;
  RunFolder& folder_;
  IterationChoice choice_;
  Summary summary_;
  LiveFeed feed_;
  Sides sides_;
  Accelerator accelerator_;
  PassStore store_;
  std::size_t columns_ = 0;
  std::string position_ = "the start";
};

Iteration::Iteration(const Experiment& experiment, const Request& request,
                     const RunOptions& options, RunFolder& folder)
    : experiment_(experiment),
      options_(options),
      folder_(folder),
      choice_(read_choice(request, experiment.iteration)),
      summary_(open_summary(experiment, folder, new_run_id())),
      feed_(options.board, options.controls, summary_),
      sides_(experiment,
             open_substructures(experiment, {summary_.run_id, options.load_node, request.embedded}),
             request),
      accelerator_(make_accelerator()),
      store_(passes_in(folder.path()),
             {sides_.played.dofs(), static_cast<std::size_t>(experiment.analysis.steps + 1),
              accelerator_.state().size(), Accelerator::memory}) {
  sides_.solver->check(accelerator_.outline());
  if (!store_.passes().empty()) accelerator_.restore(store_.state());
  const Columns columns(sides_.structure, Stage::dynamics);
  columns.choose(experiment.output.columns);
  columns_ = columns.names().size();
}

Accelerator Iteration::make_accelerator() const {
  const Analysis& analysis = experiment_.analysis;
  const PlayedSide& played = sides_.played;
  std::vector<Vector> ground = played.ground();
  std::vector<Twin> twins =
      sides_.method == Method::none ? std::vector<Twin>() : played.twins(ground);
  if (sides_.method != Method::forces) ground.clear();
  return {sides_.method,
          {.twins = std::move(twins),
           .ground = std::move(ground),
           .work = played.work(),
           .step = analysis.step,
           .steps = static_cast<std::size_t>(analysis.steps + 1),
           .tolerance = choice_.tolerance}};
}

void Iteration::take_pass() {
  const std::size_t number = passes() + 1;
  position_ = fmt::format("pass {}", number);
  if (options_.controls != nullptr && options_.controls->is_paused()) {
    spdlog::info("Paused before {}. Type step, resume or stop.", position_);
    options_.controls->wait_while_paused();
  }
  const Guess guess = accelerator_.next(store_.passes(), store_.residuals(), [&](Pass& pass) {
    stop_if_interrupted();
    sides_.played.answer(pass);
    return sides_.played.residual(pass);
  });
  stop_if_interrupted();
  const fs::path solution = store_.solution(number);
  if (!fs::exists(solution)) sides_.solver->solve(guess, solution);
  std::vector<Observer*> watchers;
  feed_.join(watchers);
  Pass pass = sides_.played.listen(solution, watchers);
  sides_.played.answer(pass);
  const double residual = sides_.played.residual(pass);
  store_.add(std::move(pass), residual, accelerator_.state());
  feed_.show_residuals(store_.residuals(), choice_.tolerance);
  spdlog::info("Pass {}: residual {:.3g}", number, residual);
}

const char* Iteration::likely_cause() const {
  if (std::ranges::min(store_.residuals()) < 0.05) {
    return "Noise in a substructure's answers or in a solver's output may set that floor; take a "
           "larger --tolerance, or have the solver print more digits.";
  }
  return sides_.method == Method::none
             ? "The sides may be coupled too strongly for plain iteration; leave out --accelerator."
             : "The response may be too sensitive to settle; take a shorter --duration.";
}

void Iteration::give_up() const {
  const Vector& residuals = store_.residuals();
  const auto best = std::ranges::min_element(residuals);
  const std::string advice =
      best + 1 == residuals.end()
          ? fmt::format("It is still falling; go on with `seam resume {} --max-runs N`.",
                        folder_.path().string())
          : fmt::format("It was least, {:.3g}, at pass {}. {}", *best, best - residuals.begin() + 1,
                        likely_cause());
  throw Error(
      ErrorKind::numerical,
      "The iteration has not converged in {} solver run(s): the residual is {:.3g}, and the "
      "tolerance {:g}. {}",
      passes(), residuals.back(), choice_.tolerance, advice);
}

void Iteration::converge() {
  sides_.prelude.solve();
  if (passes() > 0) {
    // What is played next goes with the last pass's inputs, as in an unbroken iteration.
    sides_.played.listen(store_.solution(passes()));
  } else if (store_.passes().empty() && accelerator_.wants_probe()) {
    Pass still = sides_.played.listen(std::nullopt);
    sides_.played.answer(still);
    store_.add(std::move(still), std::nullopt, accelerator_.state());
  }
  while (!has_converged()) {
    if (std::cmp_greater_equal(passes(), choice_.most_runs)) give_up();
    try {
      take_pass();
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::numerical || !is_far_off()) throw;
      throw Error(error.kind(),
                  "The iteration may have diverged: the last residual was {:.3g}. {} The pass "
                  "failed thus: {}",
                  store_.residuals().back(), likely_cause(), error.what());
    }
  }
}

// The converged history is played again, now in earnest, so that a substructure judges that alone.
void Iteration::write_results() {
  position_ = "the converged history";
  const fs::path solution = store_.solution(passes());
  const std::map answers = sides_.played.play(store_.passes().back(), /*provisional=*/false);
  summary_.remarks = sides_.structure.stop();
  Replay replay(solution, sides_.structure, sides_.prelude, answers);
  Recorders recorders(folder_.path(), replay.structure(), summary_.run_id);
  std::vector<Observer*> observers = recorders.observers();
  observers.insert(observers.end(), options_.watchers.begin(), options_.watchers.end());
  if (!sides_.split.batch_solver) feed_.follow(recorders.energy(), recorders.tracking());
  feed_.join(observers);
  replay.run_statics(observers);
  replay.run_dynamics(observers);
  for (Observer* observer : observers) observer->finish();
  recorders.fill(summary_);
}

Summary Iteration::run() {
  const auto started = std::chrono::steady_clock::now();
  folder_.keep(columns_ + choice_.most_runs);
  log_start(experiment_, summary_.run_id);
  feed_.show_residuals(store_.residuals(), choice_.tolerance);
  feed_.show(sides_.structure);
  if (passes() > 0) spdlog::info("Going on after pass {}.", passes());
  attempt(
      summary_,
      [&] {
        folder_.remove_results();
        converge();
        write_results();
      },
      [&] { return position_; });
  const std::size_t unplayed = fs::exists(store_.solution(passes() + 1)) ? 1 : 0;
  summary_.iteration = {Accelerator::method_names()[static_cast<std::size_t>(sides_.method)],
                        choice_.tolerance, has_converged(),
                        static_cast<std::int64_t>(passes() + unplayed), store_.residuals()};
  if (summary_.reason.empty()) {
    const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - started;
    summary_.step_times = {.mean = spent.count() / static_cast<double>(summary_.steps)};
    if (sides_.split.batch_solver) summary_.energy = {};
  } else {
    folder_.remove_results();
  }
  conclude(summary_, folder_);
  feed_.end(summary_, /*can_be_resumed=*/true);
  // With no solution left, there is nothing to resume.
  if (summary_.status == Status::completed) fs::remove(store_.solution(passes()));
  return summary_;
}

}  // namespace

Summary iterate_experiment(const Request& request, const RunOptions& options) {
  const Experiment experiment = read_experiment(request.experiment, request.overrides);
  RunFolder folder(options.out, experiment);
  Iteration iteration(experiment, request, options, folder);
  write_resolved_inputs(folder.path(), iteration.structure());
  fs::create_directory(passes_in(folder.path()));
  Request saved = request;
  saved.experiment = experiment.file;
  save_request(request_in(folder.path()), saved);
  return iteration.run();
}

void check_iteration(const Experiment& experiment,
                     std::vector<std::unique_ptr<Substructure>> substructures,
                     const Request& request, const std::function<void(const Structure&)>& look) {
  read_choice(request, experiment.iteration);
  look(Sides(experiment, std::move(substructures), request).structure);
}

bool holds_iteration(const fs::path& folder) {
  std::error_code unreadable;
  return fs::exists(request_in(folder), unreadable);
}

Summary resume_iteration(const fs::path& folder, const RunOptions& options,
                         const Changes& changes) {
  RunFolder earlier(folder);
  const Request request = load_request(request_in(folder), changes);
  const Experiment experiment = read_experiment(request.experiment, request.overrides);
  return Iteration(experiment, request, options, earlier).run();
}

}  // namespace seam
