#include "console/report/run_files.hpp"

#include "console/report/wording.hpp"
#include "core/files/json_file.hpp"

namespace seam::report {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

constexpr int format_version = 1;
/// Past these, the lag of an actuator shows in the structure's response.
constexpr double most_tracking_error = 0.02;
constexpr double most_energy_indicator = 0.02;

RunFiles::Shaking read_shaking(const fs::path& inputs, const Json& motion) {
  const fs::path name = motion.at("file").get<std::string>();
  auto columns = ResultTable(inputs / name.filename()).read({0, 1});
  if (columns[0].size() < 2 || !(columns[0][1] > 0.0))
    throw Error(ErrorKind::input, "{} is cut short, or damaged.", (inputs / name).string());
  return {motion.at("direction"),
          {.title = motion.at("title"), .step = columns[0][1], .acceleration = columns[1]}};
}

void take_inputs(const Json& resolved, RunFiles& run) {
  run.title = resolved.value("title", "");
  run.run_id = resolved.value("run_id", "");
  run.seam_version = resolved.value("seam_version", "");
  run.output_every = resolved.value("output_every", 1U);
  run.integrator = resolved.at("analysis").at("integrator");
  run.step = resolved.at("analysis").at("step_s");
  run.planned_steps = resolved.at("analysis").at("steps");
  run.damping = resolved.at("damping");
  for (const Json& motion : resolved.at("ground_motions"))
    run.ground_motions.push_back(read_shaking(run.folder / "inputs", motion));
  for (const Json& part : resolved.value("substructures", Json::array())) {
    run.substructures.push_back({part.at("name"), part.value("kind", ""),
                                 part.value("file", part.value("address", "")),
                                 part.value("is_simulated", false)});
  }
  for (const auto& copy : resolved.at("copied_from").items())
    run.inputs.emplace_back(copy.key(), copy.value());
}

void take_energy(const Json& energy, RunFiles& run) {
  if (energy.at("substructures_J").empty()) return;
  const auto term = [&](const char* key) { return number_in(energy.at(key)); };
  run.energies = {{"Input", term("initial_J") + term("input_J")},
                  {"Kinetic", term("kinetic_J")},
                  {"Damping", term("damping_J")}};
  for (const auto& work : energy.at("substructures_J").items())
    run.energies.emplace_back("Work on " + work.key(), number_in(work.value()));
  run.energies.emplace_back("Error", term("error_J"));
  run.energy_error = term("relative_error");
}

void take_summary(const Json& summary, RunFiles& run) {
  run.status = summary.at("status");
  run.reason = summary.value("reason", "");
  run.warnings = summary.at("warnings");
  for (const Json& resumption : summary.value("resumptions", Json::array())) {
    run.warnings.push_back(fmt::format("The run was cut off, and was resumed from {}.",
                                       resumption.at("position").get<std::string>()));
  }
  run.title = summary.at("title");
  run.run_id = summary.at("run_id");
  run.seam_version = summary.at("seam_version");
  run.integrator = summary.at("integrator");
  run.step = summary.at("step_s");
  run.steps = summary.at("steps");
  run.static_steps = summary.at("static_steps");
  run.seconds_per_step = number_in(summary.at("seconds_per_step"));
  take_energy(summary.at("energy"), run);
  for (const auto& figure : summary.at("figures").items())
    run.figures.emplace_back(figure.key(), number_in(figure.value()));
  if (!summary.contains("converged")) return;
  run.iteration = {summary.at("converged"), summary.at("accelerator"), summary.at("tolerance"),
                   summary.at("solver_runs"), numbers_in(summary.at("residuals"))};
}

/// Takes each peak out of summary.json as it is parsed. Together they would fill far more memory
/// than the file does.
Json::parser_callback_t peak_taker(std::vector<ColumnPeak>& peaks) {
  return [&peaks, is_in_peaks = false, column = std::string()](int depth, Json::parse_event_t event,
                                                               Json& parsed) mutable {
    const bool is_key = event == Json::parse_event_t::key;
    if (depth == 1 && is_key) is_in_peaks = parsed == "peaks";
    if (depth != 2 || !is_in_peaks) return true;
    if (is_key) column = parsed;
    if (event != Json::parse_event_t::object_end) return true;
    peaks.push_back({column, number_in(parsed.at("value")), number_in(parsed.at("time_s"))});
    return false;
  };
}

}  // namespace

RunFiles::RunFiles(fs::path run) : folder(std::move(run)) {
  const fs::path resolved = folder / "inputs" / "resolved.json";
  const fs::path summary = folder / "summary.json";
  if (fs::exists(folder / "suite-state")) {
    throw Error(ErrorKind::input, "{} holds a suite{}.", folder.string(),
                fs::exists(folder / "suite.json")
                    ? ", and not one run. With --histories, a suite keeps each run in its runs/"
                    : " that has not ended. Repeat its `seam suite` command to go on, or add "
                      "--gather for the results so far");
  }
  if (!fs::exists(resolved) && !fs::exists(summary)) {
    throw Error(ErrorKind::input,
                "{} holds no run: it has neither summary.json nor inputs/resolved.json. Give the "
                "folder that a run printed after 'Results:'.",
                folder.string());
  }
  if (fs::exists(resolved))
    use_json_file(resolved, format_version,
                  [&](const Json& content) { take_inputs(content, *this); });
  if (fs::exists(summary)) {
    use_json_file(
        summary, format_version, [&](const Json& content) { take_summary(content, *this); },
        peak_taker(peaks));
  }
  if (title.empty()) title = short_name(folder);
}

std::optional<std::string> RunFiles::shortfall() const {
  if (status == "completed") return std::nullopt;
  if (status.empty()) return "The run has no summary: it was killed, or is still going.";
  if (iteration && !iteration->converged) return "The iteration did not converge. " + reason;
  return (status == "stopped" ? "The run was stopped. " : "The run failed. ") + reason;
}

std::vector<std::string> RunFiles::doubts() const {
  std::vector<std::string> all = warnings;
  for (const Part& part : substructures) {
    if (part.is_simulated_hardware)
      all.push_back(fmt::format("The rig of '{}' was simulated: no specimen moved.", part.name));
  }
  for (const auto& [name, value] : figures) {
    const std::string part = name.substr(0, name.find('.'));
    if (name.ends_with("_tracking_error") && value > most_tracking_error) {
      all.push_back(fmt::format("Specimen '{}' missed its commands by {} (relative RMSE, {}).",
                                part, percent(value), name));
    } else if (name.ends_with(".energy_error_indicator") &&
               std::abs(value) > most_energy_indicator) {
      all.push_back(fmt::format("The tracking of '{}' put the energy off by up to {}.", part,
                                percent(std::abs(value))));
    } else if (name.ends_with(".missed_deadlines") && value > 0.0) {
      all.push_back(fmt::format("The rig of '{}' missed {} deadline(s).", part, number(value)));
    }
  }
  return all;
}

}  // namespace seam::report
