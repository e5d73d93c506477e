#include "numerical_client/opensees/node_file.hpp"

#include <array>
#include <limits>

#include <fmt/core.h>

#include "core/names.hpp"

namespace seam::opensees {
namespace {

const std::vector<std::string> language_names = {"tcl", "python"};
const std::vector<std::string> node_responses = {"displacement", "velocity", "acceleration"};
const std::array<const char*, 3> node_commands = {"nodeDisp", "nodeVel", "nodeAccel"};

Field read_tag(const Field& field) {
  field.integer(0, std::numeric_limits<int>::max());
  return field;
}

Language read_language(const Field& file, const std::filesystem::path& script) {
  if (const auto language = file.find("language")) {
    return static_cast<Language>(language->choice(language_names));
  }
  const std::string extension = lower_case(script.extension().string());
  if (extension == ".py") return Language::python;
  if (extension == ".tcl") return Language::tcl;
  file.at("script").reject("a .tcl or a .py file",
                           R"(For another name, add language = "tcl" or "python".)");
}

std::filesystem::path read_program(const Field& file, Language language) {
  const std::optional<Field> program = file.find("program");
  if (!program) return language == Language::tcl ? "OpenSees" : "python3";
  if (program->text().find('/') == std::string::npos) return program->text();
  return std::filesystem::absolute(program->path());
}

NodeFile::InterfacePoint read_point(const Field& table) {
  table.allow_keys({"name", "node", "dofs"});
  return {{table.at("name").name(), table.at("dofs").dofs()}, read_tag(table.at("node"))};
}

NodeFile::Output read_node_output(const Field& table, const ConsistentUnits& units) {
  table.allow_keys({"name", "node", "dof", "response"});
  const Dof dof = table.at("dof").dof();
  const std::optional<Field> response = table.find("response");
  const std::size_t order = response ? response->choice(node_responses) : 0;
  const Dimension dimension = (is_rotation(dof) ? dimension::angle : dimension::length) /
                              Dimension{.time = static_cast<int>(order)};
  return {.name = table.at("name").name(),
          .unit = {units.motion_at(dof), dimension},
          .tag = read_tag(table.at("node")),
          .command = node_commands[order],
          .dof = dof};
}

NodeFile::Output read_element_output(const Field& table) {
  table.allow_keys({"name", "element", "response", "component", "unit", "node"});
  const Field unit_field = table.at("unit");
  const auto unit = unit_field.text().empty() ? Unit{} : parse_unit(unit_field.text());
  if (!unit) {
    unit_field.reject(R"(the unit in which OpenSees gives it, such as "kip" or "kN*m")",
                      R"(Write "" for a strain.)");
  }
  NodeFile::Output output{.name = table.at("name").name(),
                          .unit = *unit,
                          .tag = read_tag(table.at("element")),
                          .command = "eleResponse"};
  // OpenSees' Python takes these words as text, numbers too.
  for (const Field& word : table.at("response").items()) {
    output.response.emplace_back(word.is_number() ? fmt::format("{}", word.number()) : word.text());
  }
  if (const auto component = table.find("component")) {
    output.component = static_cast<int>(component->integer(1, 1'000'000)) - 1;
  }
  return output;
}

void refuse_repeated_names(const std::vector<Field>& tables) {
  std::vector<std::string> names;
  for (const Field& table : tables) {
    const Field name = table.at("name");
    if (find_name(names, name.name())) name.reject("a name that is not taken yet");
    names.push_back(name.name());
  }
}

}  // namespace

NodeFile NodeFile::read(const Field& file) {
  file.allow_keys({"kind", "title", "script", "language", "program", "point", "output", "weight",
                   "linear", "tolerance", "timeout"});
  NodeFile node{.place = file.at("script").place(),
                .script = std::filesystem::absolute(file.at("script").path()).lexically_normal(),
                .units = ConsistentUnits::read(file)};
  node.language = read_language(file, node.script);
  node.program = read_program(file, node.language);
  for (const Field& table : file.at("point").items()) node.points.push_back(read_point(table));
  if (node.points.empty()) file.at("point").reject("at least one point");
  for (const Field& table : file.items("output")) {
    node.outputs.push_back(table.find("node") ? read_node_output(table, node.units)
                                              : read_element_output(table));
  }
  refuse_repeated_names(file.items("point"));
  refuse_repeated_names(file.items("output"));
  if (const auto weight = file.find("weight")) {
    node.weight_in_script = weight->choice(std::vector<std::string>{"script", "masses"}) == 0;
  }
  if (const auto linear = file.find("linear")) node.is_linear = linear->boolean();
  if (const auto tolerance = file.find("tolerance")) {
    node.tolerance = tolerance->positive(dimension::length);
  }
  if (const auto timeout = file.find("timeout")) {
    node.timeout = std::chrono::milliseconds(std::int64_t(1e3 * timeout->within(0.001, 1e7)));
  }
  return node;
}

}  // namespace seam::opensees
