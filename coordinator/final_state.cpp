#include "coordinator/final_state.hpp"

#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "core/files/json_file.hpp"
#include "core/files/text_file.hpp"

namespace seam {
namespace {

constexpr int state_format_version = 1;

std::vector<std::string> labels_of(const Layout& layout) {
  std::vector<std::string> labels;
  for (std::size_t dof = 0; dof < layout.size(); ++dof) labels.push_back(layout.label(dof, ' '));
  return labels;
}

}  // namespace

void write_final_state(const std::filesystem::path& run_folder, const Layout& layout,
                       const FinalState& state) {
  const nlohmann::json json = {
      {"format_version", state_format_version}, {"dofs", labels_of(layout)},
      {"displacement", state.displacement},     {"velocity", state.velocity},
      {"held_load", state.held_load},           {"gravity", state.gravity},
      {"rehearsal", state.was_rehearsal}};
  write_file(run_folder / final_state_file_name, json.dump() + "\n");
}

FinalState read_final_state(const std::filesystem::path& run_folder, const Layout& layout) {
  const std::filesystem::path file = run_folder / final_state_file_name;
  if (!std::filesystem::exists(file)) {
    throw Error(
        ErrorKind::input,
        "{} has no {}. Give the folder of a `seam run` that has ended, past its static stages.",
        run_folder.string(), final_state_file_name);
  }
  return use_json_file(file, state_format_version, [&](const nlohmann::json& json) {
    FinalState state{json.at("displacement"), json.at("velocity"), json.at("held_load"),
                     json.at("gravity"), json.at("rehearsal")};
    if (json.at("dofs") != labels_of(layout) || state.displacement.size() != layout.size() ||
        state.velocity.size() != layout.size() || state.held_load.size() != layout.size()) {
      throw Error(ErrorKind::input, "The run in {} had other points or DOFs than this experiment.",
                  run_folder.string());
    }
    return state;
  });
}

}  // namespace seam
