#include "coordinator/suite/fingerprint.hpp"

#include <set>

#include <fmt/format.h>

#include "coordinator/digests.hpp"
#include "core/error.hpp"
#include "core/version.hpp"

namespace seam::suite {
namespace {

namespace fs = std::filesystem;

constexpr const char* unread = "unread";

template <typename Value>
std::string text_of(const std::optional<Value>& value) {
  return value ? fmt::format("{}", *value) : "";
}

std::string digest_of_motion(const Earthquake& earthquake) {
  if (!earthquake.is_read()) return unread;
  std::string text = earthquake.name;
  for (const Record& record : earthquake.components) {
    const std::string_view bytes(reinterpret_cast<const char*>(record.acceleration.data()),
                                 std::span(record.acceleration).size_bytes());
    text += fmt::format(" {} {}", record.step, digest_of_bytes(bytes));
  }
  return digest_of_bytes(text);
}

fs::file_time_type time_written(const fs::path& file) {
  std::error_code gone;
  return fs::last_write_time(file, gone);
}

}  // namespace

Fingerprint::Fingerprint(const Plan& plan) {
  const SuiteRequest& request = plan.request;
  const Intensity& intensity = plan.intensity;
  entries_ = {{"Seam's version", version()},
              {"the levels",
               fmt::format("{} {}", key_of(intensity.measure), fmt::join(intensity.levels, " "))},
              {"the period", text_of(intensity.period)},
              {"the damping", fmt::format("{}", intensity.damping)},
              {"the floors", fmt::format("{}; {}", fmt::join(plan.floors, " "),
                                         fmt::join(plan.storey_heights, " "))},
              {"the step", fmt::format("{}", plan.experiment.analysis.step)},
              {"the duration", text_of(request.overrides.duration)},
              {"the integrator", plan.experiment.analysis.integrator},
              {"--iterate", fmt::format("{}", request.iterate)},
              {"--accelerator", text_of(request.iteration.accelerator)},
              {"--tolerance", text_of(request.iteration.tolerance)},
              {"--histories", fmt::format("{}", request.histories)},
              {"the number of ground motions", fmt::format("{}", plan.earthquakes.size())}};
  for (std::size_t i = 0; i < plan.earthquakes.size(); ++i) {
    entries_[fmt::format("ground motion {} ({})", i + 1, plan.earthquakes[i].name)] =
        digest_of_motion(plan.earthquakes[i]);
  }
  add_files(plan);
}

void Fingerprint::add_files(const Plan& plan) {
  Digests digests;
  digests.add(plan.experiment.file);
  for (const SubstructureEntry& entry : plan.experiment.substructures) {
    const fs::path& file = entry.node.location.file;
    digests.add(file);
    entries_[fmt::format("the node of '{}'", entry.name)] = file.filename();
  }
  std::map<std::string, std::multiset<std::string>> by_name;
  for (const auto& [file, digest] : digests.all()) {
    by_name[fs::path(file).filename()].insert(digest);
    files_[file] = {digest, time_written(file)};
  }
  for (const auto& [name, all] : by_name)
    entries_["the file " + name] = fmt::format("{}", fmt::join(all, " "));
}

std::optional<std::string> Fingerprint::difference_from(const Entries& earlier) const {
  for (const auto& [name, value] : entries_) {
    if (!earlier.contains(name) || (earlier.at(name) != value && earlier.at(name) != unread))
      return name;
  }
  for (const auto& entry : earlier) {
    if (!entries_.contains(entry.first)) return entry.first;
  }
  return std::nullopt;
}

void Fingerprint::refuse_edits() {
  for (auto& [file, watched] : files_) {
    const fs::file_time_type written = time_written(file);
    if (written != watched.written && digest_of_file(file) != watched.digest) {
      throw Error(ErrorKind::input,
                  "{} has changed while the suite was running, so it has stopped. Put the file "
                  "back as it was and repeat the command, or start again with another --out.",
                  file.string());
    }
    watched.written = written;
  }
}

}  // namespace seam::suite
