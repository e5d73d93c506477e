#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "surrogate/model.hpp"

namespace seam {
namespace {

std::string motion_of(const ModelLayout& layout) {
  return layout.base_motion ? "base" : "deformation";
}

std::vector<std::string> dof_labels(const ModelLayout& layout) {
  std::vector<std::string> labels;
  for (const Point& point : layout.points) {
    for (const Dof dof : point.dofs) labels.push_back(point.name + " " + name_of(dof));
  }
  return labels;
}

}  // namespace

std::string describe_model(const TrainedModel& model) {
  const ModelLayout& layout = model.layout;
  std::string text;
  const auto line = [&](std::string_view label, const std::string& value) {
    text += fmt::format("{:<12}{}\n", label, value);
  };
  line("model", name_of(model.family) + (model.options.paper_recipe ? ", the paper's recipe" : ""));
  line("columns", summarise(layout));
  line("motion",
       motion_of(layout) + (layout.has_time ? fmt::format(", resolved to {:.3g} s", model.pace.step)
                                            : ", independent of rate"));
  line("as a node", layout.points.empty() ? "no: it does not give a force for each motion"
                                          : fmt::to_string(fmt::join(dof_labels(layout), ", ")));
  for (const TrainedRange& range : model.experience.ranges) {
    const Signal quantity = quantity_of(layout, range);
    line(&range == model.experience.ranges.data() ? "trained on" : "",
         fmt::format("{} from {:.4g} to {:.4g} {}", quantity.name, range.least, range.greatest,
                     quantity.unit));
  }
  if (const auto& [stiffness, damping, mass] = model.initial; stiffness.rows() > 0) {
    line("at rest",
         fmt::format("K {:.4g}, C {:.4g}, M {:.4g} (diagonals, SI)",
                     fmt::join(stiffness.diagonal(), " "), fmt::join(damping.diagonal(), " "),
                     fmt::join(mass.diagonal(), " ")));
  }
  if (layout.base_motion && !model.rigid_mass.empty())
    line("", fmt::format("of that M, {:.4g} is rigid", fmt::join(model.rigid_mass, " ")));
  for (std::size_t i = 0; i < model.validation.size(); ++i) {
    line(i == 0 ? "validation" : "",
         fmt::format("{}: RMSE {:.3g} {}, relative RMSE {:.3g}%", layout.outputs[i].name,
                     model.validation[i].rmse, layout.outputs[i].unit,
                     100.0 * model.validation[i].relative_rmse));
  }
  return text;
}

std::string describe_model_as_json(const TrainedModel& model) {
  using Json = nlohmann::ordered_json;
  const ModelLayout& layout = model.layout;
  Json facts = {{"kind", "model"},
                {"model", name_of(model.family)},
                {"recipe", model.options.paper_recipe ? "paper" : "default"},
                {"seed", model.options.seed},
                {"sources", model.sources},
                {"motion", motion_of(layout)},
                {"rate_independent", !layout.has_time},
                {"step_s", model.pace.step},
                {"dofs", dof_labels(layout)},
                {"stiffness", model.initial.stiffness.diagonal()},
                {"damping", model.initial.damping.diagonal()},
                {"mass", model.initial.mass.diagonal()}};
  for (const TrainedRange& range : model.experience.ranges) {
    const Signal quantity = quantity_of(layout, range);
    facts["ranges"][quantity.name] = {
        {"unit", quantity.unit}, {"least", range.least}, {"greatest", range.greatest}};
  }
  for (std::size_t i = 0; i < model.validation.size(); ++i) {
    const auto& [rmse, relative_rmse, peak_error] = model.validation[i];
    facts["validation"][layout.outputs[i].name] = {
        {"rmse", rmse}, {"relative_rmse", relative_rmse}, {"peak_error", peak_error}};
  }
  return facts.dump(2, ' ', false, Json::error_handler_t::replace);
}

}  // namespace seam
