#include "coordinator/results/run_folder.hpp"

#include <cstring>
#include <fstream>
#include <random>

#include <fcntl.h>
#include <nlohmann/json.hpp>
#include <spdlog/sinks/basic_file_sink.h>
#include <sys/file.h>
#include <unistd.h>

#include "coordinator/final_state.hpp"
#include "core/error.hpp"
#include "core/files/append_file.hpp"
#include "core/files/durable.hpp"
#include "core/files/new_folder.hpp"
#include "core/further_logs.hpp"

namespace seam {
namespace {

namespace fs = std::filesystem;

constexpr const char* log_name = "run.log";
constexpr const char* summary_name = "summary.json";
constexpr const char* summary_room_name = "summary.json.part";
constexpr const char* drafts_name = "replay.part";
constexpr std::array result_names = {"response.csv", "static.csv", "energy.csv", "journal.bin",
                                     final_state_file_name};

}  // namespace

fs::path make_default_folder(const fs::path& experiment) {
  const fs::path name =
      experiment.stem() == "experiment"
          ? fs::weakly_canonical(fs::absolute(experiment)).parent_path().filename()
          : experiment.stem();
  return make_dated_folder("runs", name);
}

RunFolder::RunFolder(const std::optional<fs::path>& wanted, const Experiment& experiment)
    : path_(wanted ? *wanted : make_default_folder(experiment.file)),
      was_made_(!wanted || make_folder(path_)) {
  if (!fs::is_empty(path_)) {
    throw Error(
        ErrorKind::input,
        "{} is not empty, and a run never overwrites anything. Choose a new folder with --out.",
        path_.string());
  }
  // Of two runs that are given the same folder at once, only one can make this file.
  const AppendFile claim(path_ / log_name);
  lock();
  open_log();
}

RunFolder::RunFolder(fs::path earlier) : path_(std::move(earlier)), is_kept_(true) {
  lock();
  if (has_completed()) {
    close(lock_);
    throw Error(ErrorKind::input, "{} has completed, so there is nothing to resume.",
                path_.string());
  }
  open_log();
}

// The kernel lets go of the lock however the process ends.
void RunFolder::lock() {
  lock_ = open((path_ / log_name).c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  if (flock(lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close(lock_);
    throw Error(ErrorKind::input, "{} is still in use by another seam. Wait for it, or stop it.",
                path_.string());
  }
}

void RunFolder::open_log() {
  log_ = std::make_shared<spdlog::sinks::basic_file_sink_mt>(path_ / log_name);
  log_->set_pattern("%Y-%m-%d %H:%M:%S.%e %l: %v");
  further_logs().add_sink(log_);
}

RunFolder::~RunFolder() {
  further_logs().remove_sink(log_);
  log_.reset();
  std::error_code ignored;
  fs::remove_all(path_ / drafts_name, ignored);
  close(lock_);
  if (is_kept_) return;
  start_afresh();
  for (const char* name : {log_name, summary_room_name, request_file_name, "passes"}) {
    fs::remove_all(path_ / name, ignored);
  }
  if (was_made_) fs::remove(path_, ignored);
}

void RunFolder::keep(std::size_t peaks) {
  for (const char* outdated : {summary_room_name, summary_name, final_state_file_name})
    fs::remove(path_ / outdated);
  constexpr std::size_t peaks_a_piece = 64;
  const std::string piece(256 * peaks_a_piece, ' ');
  AppendFile room(path_ / summary_room_name);
  for (std::size_t i = 0; i < 2 + peaks / peaks_a_piece; ++i) room.append(piece);
  is_kept_ = true;
}

void RunFolder::write_summary(const Summary& summary) const {
  const fs::path room = path_ / summary_room_name;
  std::fstream file(room, std::ios::in | std::ios::out | std::ios::binary);
  write_json(summary, file);
  if (!file.flush()) {
    throw Error(ErrorKind::system, "Cannot write {}: {}.", room.string(), std::strerror(errno));
  }
  fs::resize_file(room, file.tellp());
  fs::rename(room, path_ / summary_name);
}

bool RunFolder::has_completed() const {
  if (!fs::is_regular_file(path_ / summary_name)) return false;
  const auto summary =
      nlohmann::json::parse(std::ifstream(path_ / summary_name), nullptr, /*exceptions=*/false);
  return summary.contains("status") && summary["status"] == "completed";
}

void RunFolder::remove_results() const {
  std::error_code ignored;
  for (const char* name : result_names) fs::remove(path_ / name, ignored);
}

void RunFolder::start_afresh() const {
  remove_results();
  std::error_code ignored;
  fs::remove_all(path_ / "inputs", ignored);
}

void RunFolder::sync_results() const {
  for (const char* name : result_names) {
    if (fs::exists(path_ / name)) sync_to_disk(path_ / name);
  }
  sync_to_disk(path_);
}

fs::path RunFolder::make_draft_folder() const {
  fs::remove_all(path_ / drafts_name);
  make_folder(path_ / drafts_name);
  return path_ / drafts_name;
}

void RunFolder::adopt_drafts() const {
  for (const char* name : result_names) {
    if (fs::exists(path_ / drafts_name / name))
      fs::rename(path_ / drafts_name / name, path_ / name);
  }
  fs::remove(path_ / drafts_name);
}

std::string new_run_id() { return fmt::format("{}-{:08x}", time_stamp(), std::random_device()()); }

}  // namespace seam
