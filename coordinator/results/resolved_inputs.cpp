#include "coordinator/results/resolved_inputs.hpp"

#include <map>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "core/files/free_name.hpp"
#include "core/files/table_writer.hpp"
#include "core/files/text_file.hpp"
#include "core/version.hpp"

namespace seam {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

constexpr int resolved_format_version = 1;

/// Copies each file once, under its own name unless that is taken.
class Copies {
 public:
  explicit Copies(fs::path folder) : folder_(std::move(folder)) {}

  std::string add(const fs::path& file) {
    const auto [entry, is_new] = names_.try_emplace(fs::canonical(file), file.filename());
    if (!is_new) return entry->second;
    entry->second = free_name(folder_ / entry->second).filename();
    fs::copy_file(file, folder_ / entry->second);
    return entry->second;
  }

  Json origins() const {
    Json origins = Json::object();
    for (const auto& [origin, name] : names_) origins[name] = origin.string();
    return origins;
  }

 private:
  fs::path folder_;
  std::map<fs::path, std::string> names_;
};

Json write_ground_motion(const fs::path& folder, const GroundMotion& motion) {
  const Record& record = motion.record;
  const std::string name = fmt::format("ground_motion_{}.csv", name_of(motion.direction));
  Vector rows;
  for (std::size_t i = 0; i < record.acceleration.size(); ++i) {
    rows.insert(rows.end(), {static_cast<double>(i) * record.step, record.acceleration[i]});
  }
  TableWriter(folder / name, {"time_s", "acceleration_m_s2"}).write_rows(rows);
  return {{"direction", name_of(motion.direction)},
          {"title", record.title},
          {"pga_m_s2", record.peak()},
          {"file", name}};
}

Json describe(const SubstructureEntry& entry, const Description& node, Copies& copies) {
  Json json = {{"name", entry.name},
               {"kind", node.kind},
               {"specimen", entry.specimen},
               {"is_hardware", node.is_hardware},
               {"is_simulated", node.is_simulated},
               {"is_real_time", node.is_real_time}};
  if (const NodeLocation& location = entry.node.location; location.file.empty()) {
    json["address"] = location.text();
  } else {
    json["file"] = copies.add(location.file);
  }
  return json;
}

}  // namespace

void write_resolved_inputs(const fs::path& folder, const Structure& structure,
                           const std::string& run_id) {
  const Experiment& experiment = structure.experiment();
  const Analysis& analysis = experiment.analysis;
  const fs::path inputs = folder / "inputs";
  fs::create_directory(inputs);
  Json json = {{"format_version", resolved_format_version},
               {"title", experiment.title},
               {"run_id", run_id},
               {"seam_version", version()},
               {"analysis",
                {{"integrator", analysis.integrator},
                 {"alpha_m", analysis.scheme.alpha_m},
                 {"alpha_f", analysis.scheme.alpha_f},
                 {"beta", analysis.scheme.beta},
                 {"gamma", analysis.scheme.gamma},
                 {"step_s", analysis.step},
                 {"steps", analysis.steps}}},
               {"output_every", experiment.output.every},
               {"damping", structure.damping_accounts()},
               {"ground_motions", Json::array()}};
  for (const GroundMotion& motion : experiment.ground_motions) {
    json["ground_motions"].push_back(write_ground_motion(inputs, motion));
  }
  Copies copies(inputs);
  json["experiment"] = copies.add(experiment.file);
  for (std::size_t i = 0; i < experiment.substructures.size(); ++i) {
    const Description& node = structure.assembly().members()[i].part.substructure->describe();
    json["substructures"].push_back(describe(experiment.substructures[i], node, copies));
  }
  for (const NodalLoad& load : experiment.loads) {
    if (load.history) copies.add(load.history->file());
  }
  for (const Inputs::Source& source : structure.inputs().sources()) {
    if (source.series) copies.add(source.series->file());
  }
  json["copied_from"] = copies.origins();
  write_file(inputs / "resolved.json",
             json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
}

}  // namespace seam
