#include "coordinator/suite/store.hpp"

#include <charconv>
#include <cstring>
#include <fstream>
#include <set>

#include <fcntl.h>
#include <nlohmann/json.hpp>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include "coordinator/digests.hpp"
#include "coordinator/results/run_folder.hpp"
#include "core/error.hpp"
#include "core/files/durable.hpp"
#include "core/files/free_name.hpp"
#include "core/files/json_file.hpp"
#include "core/files/new_folder.hpp"
#include "core/files/text_file.hpp"

namespace seam::suite {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

constexpr int state_format_version = 1;
constexpr const char* state_name = "suite-state";
constexpr const char* plan_name = "plan.json";

/// Locks `count` bytes of a file from `first`, or with a count of 0 all from there on.
int lock_bytes(int file, int command, short kind, std::size_t first, std::size_t count) {
  struct flock bytes = {};
  bytes.l_type = kind;
  bytes.l_whence = SEEK_SET;
  bytes.l_start = static_cast<off_t>(first);
  bytes.l_len = static_cast<off_t>(count);
  return fcntl(file, command, &bytes);
}

[[noreturn]] void fail_to_lock(const fs::path& folder) {
  throw Error(ErrorKind::system,
              "Cannot lock {}: {}. Choose a folder that you may write to, on a file system with "
              "locks.",
              folder.string(), std::strerror(errno));
}

struct SavedPlan {
  Fingerprint::Entries inputs;
  Survey survey;
};

SavedPlan read_saved_plan(const fs::path& folder, const Fingerprint& fingerprint) {
  const fs::path file = folder / state_name / plan_name;
  return use_json_file(file, state_format_version, [&](const Json& json) -> SavedPlan {
    if (const auto changed = fingerprint.difference_from(json.at("inputs"))) {
      throw Error(ErrorKind::input,
                  "{} holds a suite that differs from this one in {}. To go on with it, give the "
                  "inputs as they were; for a new suite, choose another --out.",
                  folder.string(), *changed);
    }
    if (const auto survey = decode_survey(json.at("survey").dump()))
      return {json.at("inputs"), *survey};
    throw Error(ErrorKind::input, "{} is damaged. Choose another --out.", file.string());
  });
}

}  // namespace

Shard Shard::parse(const std::string& text) {
  Shard shard{.count = 0};
  const char* end = text.data() + text.size();
  const auto first = std::from_chars(text.data(), end, shard.index);
  if (first.ec != std::errc() || *first.ptr != '/' ||
      std::from_chars(first.ptr + 1, end, shard.count).ptr != end || shard.count == 0 ||
      shard.count > most_suite_runs || shard.index > shard.count) {
    throw Error(ErrorKind::input, "--shard is '{}'; expected I/N, such as 0/8 to 7/8.", text);
  }
  shard.index %= shard.count;
  return shard;
}

std::optional<Survey> Store::find(const fs::path& folder, const Fingerprint& fingerprint) {
  std::error_code unreadable;
  // In this order, since another shard may be making the folder.
  if (!fs::exists(folder, unreadable) || (fs::is_directory(folder) && fs::is_empty(folder)))
    return std::nullopt;
  if (!fs::is_directory(folder / state_name, unreadable)) {
    throw Error(ErrorKind::input,
                "{} is not empty and holds no suite, and a suite never overwrites anything. "
                "Choose a new folder with --out.",
                folder.string());
  }
  if (!fs::exists(folder / state_name / plan_name)) return std::nullopt;
  return read_saved_plan(folder, fingerprint).survey;
}

Store::Store(fs::path folder, const Fingerprint& fingerprint, const Survey& survey)
    : folder_(std::move(folder)), process_(new_run_id()) {
  find(folder_, fingerprint);
  make_folder(state());
  lock_ = open((state() / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (lock_ < 0) fail_to_lock(folder_);
  exclusively([&] {
    const fs::path file = state() / plan_name;
    const SavedPlan saved =
        fs::exists(file) ? read_saved_plan(folder_, fingerprint) : SavedPlan{{}, survey};
    survey_ = saved.survey;
    if (saved.inputs == fingerprint.entries()) return;
    const Json plan = {{"format_version", state_format_version},
                       {"inputs", fingerprint.entries()},
                       {"survey", Json::parse(encode(survey_))}};
    write_durably(file, plan.dump(1, ' ', false, Json::error_handler_t::replace));
  });
}

Store::~Store() {
  std::error_code ignored;
  if (!scratch_.empty()) fs::remove_all(scratch_, ignored);
  if (fs::file_size(log(), ignored) == 0) fs::remove(log(), ignored);
  close(lock_);
}

fs::path Store::state() const { return folder_ / state_name; }
fs::path Store::log() const { return state() / (process_ + ".log"); }
fs::path Store::scratch(std::size_t run) const { return scratch_ / std::to_string(run); }

// Byte 0 of the lock guards the plan and the tables, and byte 1 + i stands for shard i.
void Store::exclusively(const std::function<void()>& action) const {
  if (lock_bytes(lock_, F_SETLKW, F_WRLCK, 0, 1) != 0) fail_to_lock(folder_);
  action();
  lock_bytes(lock_, F_SETLK, F_UNLCK, 0, 1);
}

void Store::claim(const Shard& shard) {
  if (lock_bytes(lock_, F_SETLK, F_WRLCK, 1 + shard.index, shard.count == 1 ? 0 : 1) != 0) {
    if (errno != EAGAIN && errno != EACCES) fail_to_lock(folder_);
    throw Error(ErrorKind::input, "{} is still in use by another seam. Wait for it, or stop it.",
                folder_.string());
  }
  scratch_ = state() / fmt::format("scratch-{}", shard.index);
  fs::remove_all(scratch_);
}

void Store::add(const Result& result) {
  if (!own_results_) own_results_.emplace(state() / (process_ + ".jsonl"));
  own_results_->append(encode(result) + "\n");
}

std::string Store::keep_history(const Result& result) const {
  make_folder(folder_ / "runs");
  const fs::path place = free_name(
      folder_ / "runs" / fmt::format("{}{}", result.run + 1, result.is_settled() ? "" : "-failed"));
  fs::rename(scratch(result.run), place);
  return "runs" / place.filename();
}

std::vector<Result> Store::results(std::size_t runs) const {
  std::vector<Result> results(runs);
  std::set<fs::path> oldest_first;
  for (const fs::path& file : fs::directory_iterator(state())) {
    if (file.extension() == ".jsonl") oldest_first.insert(file);
  }
  for (const fs::path& file : oldest_first) {
    std::ifstream lines(file);
    for (std::string line; std::getline(lines, line);) {
      std::optional<Result> result = decode_result(line);
      if (!result || result->run >= runs || results[result->run].is_settled()) continue;
      if (result->fate == Fate::completed && result->peaks.size() != survey_.columns.size())
        continue;
      results[result->run] = std::move(*result);
    }
  }
  return results;
}

// NFS shows a file's contents to other machines once it has been closed.
void Store::gather(const std::function<void()>& action) {
  own_results_.reset();
  exclusively(action);
}

void Store::publish(const std::string& name, std::string_view text) const {
  const fs::path file = folder_ / name;
  const auto mark_of = [&](const std::string& digest) { return state() / "published" / digest; };
  const std::string digest = digest_of_bytes(text);
  if (fs::exists(file)) {
    const std::string present = digest_of_file(file);
    if (present == digest) return;
    if (!fs::exists(mark_of(present))) {
      const fs::path aside = free_name(folder_ / ("edited-" + name));
      fs::rename(file, aside);
      spdlog::warn("{} had been edited, and is kept as {}.", file.string(), aside.string());
    }
  }
  make_folder(state() / "published");
  write_file(mark_of(digest), name);
  write_file(file, text);
}

}  // namespace seam::suite
