#include "coordinator/run.hpp"

#include <fmt/chrono.h>
#include <spdlog/spdlog.h>

#include "coordinator/earlier_run.hpp"
#include "coordinator/live/feed.hpp"
#include "coordinator/outcome.hpp"
#include "coordinator/pace.hpp"
#include "coordinator/results/recorders.hpp"
#include "coordinator/results/resolved_inputs.hpp"
#include "coordinator/resume/catch_up.hpp"
#include "coordinator/stages.hpp"
#include "core/files/durable.hpp"

namespace seam {
namespace {

namespace fs = std::filesystem;

/// A run of models that took less than this is sooner done again than its results are synced.
constexpr double seconds_worth_syncing = 5.0;

class Run {
 public:
  /// Readies all for the first step, or throws Error. `catch_up` is null for a new run.
  Run(const Experiment& experiment, const RunOptions& options, RunFolder& folder, Request request,
      CatchUp* catch_up);

  Summary take_steps() &&;

 private:
  std::vector<std::unique_ptr<Substructure>> open_nodes();
  const JournalSurvey* journal() const {
    return catch_up_ != nullptr && catch_up_->journal() ? &*catch_up_->journal() : nullptr;
  }
  bool is_catching_up() const { return catch_up_ != nullptr && !catch_up_->has_arrived(); }
  void begin_records();
  void take_over_folder();
  void end_in_order(const std::vector<Observer*>& observers);
  void leave_final_state() const;
  void add_warnings();
  bool can_be_resumed() const;

  const Experiment& experiment_;
  const RunOptions& options_;
  RunFolder& folder_;
  Request request_;
  CatchUp* catch_up_;
  Instant started_ = now();
  Summary summary_;
  LiveFeed feed_;
  Structure structure_;
  StepPace pace_;
  std::optional<EarlierRun> earlier_;
  std::optional<Stages> stages_;
  std::optional<Recorders> recorders_;
};

Run::Run(const Experiment& experiment, const RunOptions& options, RunFolder& folder,
         Request request, CatchUp* catch_up)
    : experiment_(experiment),
      options_(options),
      folder_(folder),
      request_(std::move(request)),
      catch_up_(catch_up),
      summary_(open_summary(experiment, folder, request_.run_id)),
      feed_(options.board, options.controls, summary_),
      structure_(experiment, open_nodes(), Structure::Probing::may_move),
      pace_(structure_, options.controls, request_.rehearse) {
  if (request_.rehearse) structure_.rehearse();
  feed_.show(structure_);
  if (request_.after) {
    earlier_.emplace(journal() != nullptr ? EarlierRun::handed_down_to(folder.path())
                                          : EarlierRun::ending_with(*request_.after),
                     structure_, request_);
  }
  if (catch_up_ != nullptr) catch_up_->prepare(structure_);
  structure_.start(request_.allow_extrapolation, request_.run_id);
  stages_.emplace(structure_);
  begin_records();
  if (!earlier_) return;
  earlier_->replay();
  stages_->go_on_from(earlier_->state());
}

std::vector<std::unique_ptr<Substructure>> Run::open_nodes() {
  auto nodes =
      open_substructures(experiment_, {request_.run_id, options_.load_node, request_.embedded});
  return catch_up_ != nullptr ? catch_up_->enlist(std::move(nodes)) : std::move(nodes);
}

// The journal comes last, so that a folder that has one has all else too.
void Run::begin_records() {
  RecordingPlan recording{.is_durable = options_.overrides.has_value()};
  if (journal() != nullptr) {
    recording.kept = journal()->end;
    recording.tables = folder_.make_draft_folder();
  } else {
    if (catch_up_ != nullptr) folder_.start_afresh();
    write_resolved_inputs(folder_.path(), structure_, request_.run_id);
    if (earlier_) earlier_->hand_down(folder_.path());
  }
  recorders_.emplace(folder_.path(), structure_, request_.run_id, recording);
}

/// Until now a resumption has changed nothing of what the folder held.
void Run::take_over_folder() {
  const JournalSurvey* kept = journal();
  const std::string position = kept != nullptr && kept->end.rows > 0
                                   ? position_of(experiment_, kept->last_stage, kept->last_step)
                                   : "the start";
  request_.resumptions.push_back(
      {fmt::format("{:%Y-%m-%dT%H:%M:%S%z}", fmt::localtime(std::time(nullptr))), position,
       kept != nullptr && kept->last_stage == 0 ? kept->last_step : 0});
  save_request(folder_.path() / request_file_name, request_);
  folder_.keep(recorders_->columns());
  if (kept != nullptr) folder_.adopt_drafts();
  recorders_->restart_clock();
  spdlog::info("Going on from {}.", position);
}

Summary Run::take_steps() && {
  std::vector<Observer*> observers = recorders_->observers();
  if (earlier_) observers.push_back(&*earlier_);
  observers.insert(observers.end(), options_.watchers.begin(), options_.watchers.end());
  feed_.follow(recorders_->energy(), recorders_->tracking());
  feed_.join(observers);
  if (catch_up_ != nullptr) {
    observers.push_back(catch_up_);
    catch_up_->begin([this] { take_over_folder(); });
  } else {
    folder_.keep(recorders_->columns());
    log_start(experiment_, summary_.run_id);
  }

  const std::function<std::string()> position = [&] { return stages_->position(); };
  try {
    stages_->run(observers, [&](const Command& next) {
      if (!is_catching_up()) pace_.await(next, position);
    });
    if (is_catching_up())
      throw Error(ErrorKind::input, "The journal has more steps than the experiment.");
  } catch (const std::exception&) {
    if (is_catching_up()) throw;
    attempt(
        summary_, [] { throw; }, position);
  }
  end_in_order(observers);

  stages_->add_remarks(summary_.remarks);
  stages_.reset();  // Its factors make room for the peaks.
  recorders_->fill(summary_);
  summary_.resumptions = request_.resumptions;
  add_warnings();
  conclude(summary_, folder_);
  if (can_be_resumed()) spdlog::info("To go on: seam resume {}", folder_.path().string());
  feed_.end(summary_, can_be_resumed());
  return std::move(summary_);
}

/// Each of these must happen, whichever fail before it.
void Run::end_in_order(const std::vector<Observer*>& observers) {
  const Description& whole = structure_.assembly().describe();
  std::vector<std::function<void()>> ending;
  for (Observer* observer : observers) ending.emplace_back([=] { observer->finish(); });
  // A real-time rig is still moving, and cannot wait for the disk.
  ending.emplace(whole.is_real_time ? ending.begin() : ending.end(),
                 [&] { summary_.remarks = structure_.stop(); });
  ending.emplace_back([&] { pace_.finish(summary_.remarks); });
  ending.emplace_back([&] { leave_final_state(); });
  if (whole.is_hardware || seconds_between(started_, now()) > seconds_worth_syncing)
    ending.emplace_back([&] { folder_.sync_results(); });
  for (const auto& action : ending) attempt(summary_, action, [] { return "the end of the run"; });
}

void Run::leave_final_state() const {
  if (!stages_->has_passed_statics()) return;
  const EnergyBalance& last_seen = recorders_->energy();
  write_final_state(folder_.path(), experiment_.layout,
                    {last_seen.displacement(), last_seen.velocity(), stages_->held_load(),
                     stages_->gravity(), request_.rehearse});
}

void Run::add_warnings() {
  std::vector<std::string>& warnings = summary_.remarks.warnings;
  if (earlier_) std::ranges::copy(earlier_->warnings(), std::back_inserter(warnings));
  if (catch_up_ != nullptr) std::ranges::copy(catch_up_->warnings(), std::back_inserter(warnings));
  if (request_.rehearse)
    warnings.emplace_back("This was a rehearsal: models stood in for the specimens.");
}

bool Run::can_be_resumed() const {
  // The same steps would diverge again.
  const bool may_get_further = summary_.failure && summary_.failure != ErrorKind::numerical;
  return may_get_further && options_.overrides && structure_.can_be_resumed();
}

}  // namespace

Summary run_experiment(const Experiment& experiment, const RunOptions& options) {
  RunFolder folder(options.out, experiment);
  Request request{.experiment = experiment.file,
                  .overrides = options.overrides.value_or(Overrides()),
                  .embedded = options.embedded,
                  .allow_extrapolation = options.allow_extrapolation,
                  .run_id = new_run_id(),
                  .after = options.after,
                  .rehearse = options.rehearse,
                  .models = options.models};
  if (options.overrides) {
    save_request(folder.path() / request_file_name, request);
    sync_to_disk(folder.path() / "..");
  }
  return Run(experiment, options, folder, std::move(request), nullptr).take_steps();
}

bool holds_stepped_run(const fs::path& folder) {
  std::error_code unreadable;
  return fs::exists(folder / request_file_name, unreadable);
}

Summary resume_run(const fs::path& run_folder, RunOptions options, const Changes& changes) {
  RunFolder folder(run_folder);
  Request request = load_request(run_folder / request_file_name, changes);
  const Experiment experiment = read_experiment(request.experiment, request.overrides);
  options.overrides = request.overrides;
  CatchUp catch_up(run_folder, experiment, request);
  return Run(experiment, options, folder, std::move(request), &catch_up).take_steps();
}

}  // namespace seam
