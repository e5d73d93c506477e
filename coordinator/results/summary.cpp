#include "coordinator/results/summary.hpp"

#include <algorithm>
#include <cmath>
#include <ostream>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "coordinator/duration_text.hpp"
#include "core/version.hpp"

namespace seam {
namespace {

using Json = nlohmann::ordered_json;

constexpr int summary_format_version = 1;
constexpr std::size_t most_peaks_shown = 12;
constexpr std::size_t most_figures_shown = 60;

Json to_object(const std::vector<std::pair<std::string, double>>& values) {
  Json object = Json::object();
  for (const auto& [name, value] : values) object[name] = value;
  return object;
}

/// The largest of the peaks whose columns end in `ending`, in the columns' order.
std::vector<const Peak*> pick(const std::vector<Peak>& peaks, const char* ending,
                              std::size_t most) {
  std::vector<const Peak*> picked;
  for (const Peak& peak : peaks) {
    if (peak.column.ends_with(ending)) picked.push_back(&peak);
  }
  std::ranges::stable_sort(picked, std::greater<>(),
                           [](const Peak* peak) { return std::abs(peak->value); });
  picked.resize(std::min(picked.size(), most));
  std::ranges::sort(picked);
  return picked;
}

std::string peaks_text(const Summary& summary) {
  std::vector<const Peak*> shown;
  for (const auto& [ending, most] : {std::pair("_displacement_m", most_peaks_shown),
                                     {"_displacement_rad", most_peaks_shown / 3},
                                     {"_force_N", most_peaks_shown},
                                     {"_moment_N_m", most_peaks_shown / 3}})
    std::ranges::copy(pick(summary.peaks, ending, most), std::back_inserter(shown));
  std::size_t width = 0;
  for (const Peak* peak : shown) width = std::max(width, peak->column.size());
  std::string text = "Peaks\n";
  for (const Peak* peak : shown) {
    text += fmt::format("  {:<{}}  {:>12.6g}", peak->column, width, peak->value);
    text += summary.step > 0.0 ? fmt::format("  at {:.6g} s\n", peak->time) : "\n";
  }
  return text;
}

Json all_but_peaks(const Summary& summary) {
  const Energies& energy = summary.energy;
  Json json = {{"format_version", summary_format_version}, {"status", name_of(summary.status)}};
  if (!summary.reason.empty()) json["reason"] = summary.reason;
  if (const auto& iteration = summary.iteration) {
    json.update(Json{{"converged", iteration->converged},
                     {"solver_runs", iteration->solver_runs},
                     {"accelerator", iteration->accelerator},
                     {"tolerance", iteration->tolerance},
                     {"residuals", iteration->residuals}});
  }
  json.update(Json{
      {"warnings", summary.remarks.warnings},
      {"title", summary.title},
      {"run_id", summary.run_id},
      {"seam_version", version()},
      {"integrator", summary.integrator},
      {"step_s", summary.step},
      {"steps", summary.steps},
      {"static_steps", summary.static_steps},
      {"seconds_per_step", summary.step_times.mean},
      {"step_seconds", {{"median", summary.step_times.median}, {"p99", summary.step_times.p99}}},
      {"energy",
       {{"initial_J", energy.initial},
        {"input_J", energy.input},
        {"kinetic_J", energy.kinetic},
        {"damping_J", energy.damping},
        {"substructures_J", to_object(energy.substructures)},
        {"error_J", energy.error},
        {"relative_error", energy.relative_error}}},
      {"figures", to_object(summary.remarks.figures)},
  });
  for (const auto& [time, position, step] : summary.resumptions)
    json["resumptions"].push_back({{"time", time}, {"position", position}, {"step", step}});
  return json;
}

}  // namespace

const char* name_of(Status status) {
  return std::array{"completed", "stopped", "failed"}[static_cast<std::size_t>(status)];
}

// There may be a million peaks, so they go straight into the file, a line each.
void write_json(const Summary& summary, std::ostream& file) {
  const auto dump = [](const Json& value, int indent = -1) {
    return value.dump(indent, ' ', false, Json::error_handler_t::replace);
  };
  const std::string rest = dump(all_but_peaks(summary), 2);
  file << rest.substr(0, rest.rfind('\n')) << ",\n  \"peaks\": {";
  for (const Peak& peak : summary.peaks) {
    file << (&peak == summary.peaks.data() ? "\n    " : ",\n    ") << dump(peak.column)
         << ": {\"value\":" << dump(peak.value) << ",\"time_s\":" << dump(peak.time) << '}';
  }
  file << "\n  }\n}\n";
}

std::string to_text(const Summary& summary) {
  std::string text = fmt::format("{}: {}\n", summary.title, name_of(summary.status));
  if (summary.static_steps > 0) text += fmt::format("{} static steps\n", summary.static_steps);
  if (const auto& iteration = summary.iteration) {
    text += fmt::format("{} in {} solver run(s), with the accelerator '{}'\n",
                        iteration->converged ? "Converged" : "Not converged",
                        iteration->solver_runs, iteration->accelerator);
    if (summary.status != Status::completed)
      return text + fmt::format("No result. The passes are in {}\n", summary.folder.string());
  } else if (summary.steps > 0) {
    text += fmt::format("{} steps of {:g} s by {}, {} a step\n", summary.steps, summary.step,
                        summary.integrator, duration_text(summary.step_times.mean));
  }
  for (const Resumption& resumption : summary.resumptions)
    text += fmt::format("Resumed from {}\n", resumption.position);
  text += "\n" + peaks_text(summary) + "\n";
  if (!summary.energy.substructures.empty() && std::isfinite(summary.energy.relative_error)) {
    text += fmt::format("Energy: up to {:.6g} J came in; the balance is off by {:.2g}%\n",
                        summary.energy.most_supplied, 100.0 * summary.energy.relative_error);
  }
  for (const auto& [name, value] :
       std::span(summary.remarks.figures)
           .first(std::min(summary.remarks.figures.size(), most_figures_shown))) {
    text += fmt::format("  {} = {:.4g}\n", name, value);
  }
  for (const std::string& warning : summary.remarks.warnings) text += "Warning: " + warning + "\n";
  return text + fmt::format("Results: {}\n", summary.folder.string());
}

}  // namespace seam
