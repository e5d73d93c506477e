#include "coordinator/experiment.hpp"

#include <cmath>
#include <set>

#include <fnmatch.h>

#include "coordinator/excitation.hpp"
#include "core/error.hpp"
#include "core/names.hpp"

namespace seam {
namespace {

constexpr std::size_t most_dofs = 1'000'000;
constexpr std::size_t most_stage_values = 50'000'000;
constexpr double most_steps = 1e10;

/// Reads `{ ux = 1, rz = 2 }` for the last point, or a plain number for each of `plain_dofs`.
template <typename Read>
void read_by_dof(const std::optional<Field>& field, const Layout& layout,
                 const std::vector<Dof>& plain_dofs, Vector& values, Read read) {
  values.resize(layout.size());
  if (!field) return;
  const std::size_t point = layout.points().size() - 1;
  std::vector<std::string> names;
  for (const Dof dof : layout.points().back().dofs) names.push_back(name_of(dof));
  if (!field->is_table()) {
    if (plain_dofs.empty()) {
      field->reject(
          fmt::format("a value for each DOF by name, such as {{ {} = 1 }}", names.back()));
    }
    for (const Dof dof : plain_dofs) values[*layout.find(point, dof)] = read(*field, dof);
    return;
  }
  field->allow_keys(names);
  for (const Dof dof : layout.points().back().dofs) {
    if (const auto value = field->find(name_of(dof)))
      values[*layout.find(point, dof)] = read(*value, dof);
  }
}

void read_point(const Field& table, Experiment& experiment) {
  table.allow_keys({"name", "at", "dofs", "mass", "initial_displacement", "initial_velocity"});
  Layout& layout = experiment.layout;
  layout.add(table);
  if (layout.size() > most_dofs) table.fail(fmt::format("there are over {} DOFs.", most_dofs));
  const std::vector<Dof>& dofs = layout.points().back().dofs;
  const std::vector<Dof> only_dof = dofs.size() == 1 ? dofs : std::vector<Dof>{};
  std::vector<Dof> translations = dofs;
  std::erase_if(translations, is_rotation);

  read_by_dof(
      table.find("mass"), layout, translations, experiment.masses, [](const Field& value, Dof dof) {
        return value.non_negative(is_rotation(dof) ? dimension::rotary_inertia : dimension::mass);
      });
  const auto read_motion = [](const Field& value, Dof dof) {
    return value.number(displacement_dimension(dof));
  };
  read_by_dof(table.find("initial_displacement"), layout, only_dof, experiment.initial_displacement,
              read_motion);
  read_by_dof(table.find("initial_velocity"), layout, only_dof, experiment.initial_velocity,
              read_motion);
}

void read_attachment(const Layout& layout, SubstructureEntry& entry) {
  const Field& table = entry.table;
  const auto between = table.find("between");
  if (between && table.find("points")) between->fail("give either points or between, not both.");
  std::vector<Field> names = between ? between->items() : table.items("points");
  if (between) {
    entry.is_between = true;
    if (names.size() != 2) between->reject("two points, such as [\"floor1\", \"floor2\"]");
    const std::string first = names[0].text();
    if (lower_case(first) == "ground" && !layout.has_point(first)) names.erase(names.begin());
  }
  std::set<std::size_t> seen;
  for (const Field& name : names) {
    entry.points.push_back(layout.point(name));
    if (!seen.insert(entry.points.back()).second) name.reject("each point once");
  }
}

SubstructureEntry read_substructure(const Field& table, const Layout& layout) {
  table.allow_keys({"name", "points", "between", "file", "address", "site", "deadline", "dofs",
                    "rotation", "transform", "scale", "stiffness", "probe", "inputs", "specimen"});
  SubstructureEntry entry{.name = table.at("name").name(), .table = table};
  entry.node.name = entry.name;
  read_attachment(layout, entry);
  if (const auto deadline = table.find("deadline"))
    entry.node.deadline = deadline->within(1e-3, 1e6);
  if (const auto specimen = table.find("specimen")) entry.specimen = specimen->boolean();
  return entry;
}

NodeLocation read_location(const Field& table) {
  const auto file = table.find("file");
  const auto address = table.find("address");
  if (file.has_value() == address.has_value()) {
    table.fail("a substructure needs either a file, or the address of a running node.");
  }
  if (file) return {.file = file->path()};
  const std::string text = address->text();
  if (!NodeLocation::is_address(text) || text.find('@') != std::string::npos) {
    address->reject(R"(HOST:PORT, such as "lab.example.org:7410", or "join")",
                    "The name in the node's certificate goes under site.");
  }
  return {.address = text};
}

/// The one that is named so, or else all that fit, where `*` stands for any text.
std::vector<std::size_t> find_names(const std::vector<std::string>& names,
                                    const std::string& pattern) {
  if (const auto index = find_name(names, pattern)) return {*index};
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (fnmatch(pattern.c_str(), names[i].c_str(), 0) == 0) found.push_back(i);
  }
  return found;
}

void read_substructures(const Overrides& overrides, Experiment& experiment) {
  std::vector<SubstructureEntry>& entries = experiment.substructures;
  std::set<std::string> seen;
  for (const Field& table : experiment.top.at("substructure").items()) {
    entries.push_back(read_substructure(table, experiment.layout));
    if (!seen.insert(entries.back().name).second) {
      table.at("name").reject("a name that no other substructure has");
    }
  }
  const std::vector<std::string> names = names_of(entries);
  std::vector<std::optional<NodeLocation>> replaced(entries.size());
  for (const std::string& text : overrides.nodes) {
    const std::size_t split = text.find('=');
    if (split == std::string::npos) {
      throw Error(ErrorKind::input, "--node is '{}'; expected NAME=FILE_OR_ADDRESS.", text);
    }
    const std::string name = text.substr(0, split);
    const std::vector<std::size_t> chosen = find_names(names, name);
    if (chosen.empty()) {
      throw Error(ErrorKind::input, "--node: {} has no substructure '{}'. {}",
                  experiment.file.string(), name, suggest_name(names, name));
    }
    for (const std::size_t i : chosen) replaced[i] = NodeLocation::parse(text.substr(split + 1));
  }
  for (std::size_t i = 0; i < entries.size(); ++i) {
    NodeLocation& location = entries[i].node.location;
    location = replaced[i] ? *replaced[i] : read_location(entries[i].table);
    const auto site = entries[i].table.find("site");
    if (site && location.file.empty() && location.site.empty()) location.site = site->text();
    entries[i].is_replaced = replaced[i].has_value();
  }
}

void read_links(const Overrides& overrides, Experiment& experiment) {
  LinkOptions& links = experiment.links = overrides.links;
  if (const auto table = experiment.top.find("links")) {
    table->allow_keys({"certs", "listen", "reconnect"});
    // The folder need not exist while every node is replaced by a file.
    if (const auto field = table->find("certs"); field && !links.certs) {
      links.certs = experiment.file.parent_path() / field->text();
    }
    if (const auto field = table->find("listen"); field && !links.listen) {
      links.listen = field->text();
    }
    if (const auto field = table->find("reconnect"); field && !links.reconnect) {
      links.reconnect = field->non_negative();
    }
  }
  if (experiment.analysis.real_time) links.reconnect = 0.0;
  for (SubstructureEntry& entry : experiment.substructures) entry.node.links = links;
}

void read_integrator(const std::optional<Field>& table, const Overrides& overrides,
                     Analysis& analysis) {
  const std::vector<std::string> names = names_of(named_schemes());
  const auto written = table ? table->find("integrator") : std::nullopt;
  std::size_t index = written ? written->choice(names) : 0;
  Dissipation dissipation;
  const auto read_parameter = [&](std::string_view key,
                                  std::optional<double> Dissipation::*parameter, double least,
                                  double most) {
    const auto field = table ? table->find(key) : std::nullopt;
    if (!field) return;
    if (named_schemes()[index].parameter != key) {
      field->fail(fmt::format("{} does not take {}. Remove it.", names[index], key));
    }
    dissipation.*parameter = field->within(least, most);
  };
  read_parameter("alpha", &Dissipation::alpha, -1.0 / 3.0, 0.0);
  read_parameter("rho", &Dissipation::rho, 0.0, 1.0);
  if (overrides.integrator) {
    const auto chosen = find_name(names, *overrides.integrator);
    if (!chosen) {
      throw Error(ErrorKind::input, "--integrator is '{}'; expected one of {}.",
                  *overrides.integrator, list_names(names));
    }
    index = *chosen;
  }
  analysis.integrator = names[index];
  analysis.is_integrator_named = written || overrides.integrator;
  analysis.scheme = named_schemes()[index].make(dissipation);
}

std::optional<double> read_time(const std::optional<Field>& table, std::string_view key,
                                std::optional<double> overridden) {
  if (overridden && *overridden <= 0.0) {
    throw Error(ErrorKind::input, "--{} is {}; expected seconds, above 0.", key, *overridden);
  }
  const auto field = table ? table->find(key) : std::nullopt;
  const auto written = field ? std::optional(field->positive()) : std::nullopt;
  return overridden ? overridden : written;
}

void read_steps(const std::optional<Field>& table, const Overrides& overrides,
                Experiment& experiment) {
  const Field place = table.value_or(experiment.top);
  const std::optional<double> step = read_time(table, "step", overrides.step);
  const double duration =
      read_time(table, "duration", overrides.duration).value_or(excitation_duration(experiment));
  if (!step && duration == 0.0 && experiment.loads.empty() && !experiment.stages.empty()) return;
  if (!step) place.fail("[analysis] needs a time step, such as step = 0.005, or give --step.");
  if (duration == 0.0) {
    place.fail("[analysis] needs a duration in seconds, since no record or load table sets one.");
  }
  // 300 s at 1 ms is 300,000 steps, whichever way the quotient rounds.
  const double steps = std::ceil(duration / *step * (1.0 - 1e-12));
  if (steps > most_steps || *step > duration) {
    place.fail(fmt::format("{:g} s at a step of {:g} s is {:g} steps; expected from 1 to {:g}.",
                           duration, *step, duration / *step, most_steps));
  }
  experiment.analysis.step = *step;
  experiment.analysis.steps = static_cast<std::int64_t>(steps);
}

void read_real_time(const Field& table, Analysis& analysis) {
  if (const auto field = table.find("real_time")) analysis.real_time = field->boolean();
  if (const auto field = table.find("max_missed")) analysis.most_missed = field->within(0.0, 1.0);
  if (const auto field = table.find("max_energy_error"))
    analysis.most_energy_error = field->positive();
  if (const auto field = table.find("reference_displacement")) {
    analysis.reference_displacement = field->positive(dimension::length);
  }
}

void read_analysis(const Overrides& overrides, Experiment& experiment) {
  const std::optional<Field> table = experiment.top.find("analysis");
  Analysis& analysis = experiment.analysis;
  if (table) {
    table->allow_keys({"integrator", "step", "duration", "alpha", "rho", "tolerance",
                       "max_iterations", "displacement_limit", "real_time", "max_missed",
                       "max_energy_error", "reference_displacement"});
    read_real_time(*table, analysis);
    if (const auto field = table->find("tolerance")) {
      analysis.convergence.tolerance = field->within(1e-14, 0.1);
    }
    if (const auto field = table->find("max_iterations")) {
      analysis.convergence.most_iterations = static_cast<int>(field->integer(1, 100'000));
    }
    if (const auto field = table->find("displacement_limit")) {
      analysis.displacement_limit = field->positive(dimension::length);
    }
  }
  read_integrator(table, overrides, analysis);
  read_steps(table, overrides, experiment);
}

void read_stages(Experiment& experiment) {
  bool has_gravity = false;
  std::size_t values = 0;
  for (const Field& table : experiment.top.items("stage")) {
    experiment.stages.push_back(
        read_static_stage(table, experiment.layout, experiment.stages.size() + 1));
    const StaticStage& stage = experiment.stages.back();
    values += stage.load.size() + stage.legs() * stage.imposed.size();
    if (values > most_stage_values) {
      table.fail(
          fmt::format("the stages hold over {} loads and targets in all.", most_stage_values));
    }
    if (!stage.gravity) continue;
    if (has_gravity) table.at("gravity").fail("an earlier stage applies gravity, and it stays on.");
    has_gravity = true;
  }
}

OutputChoice read_output(const Field& table) {
  table.allow_keys({"columns", "every"});
  OutputChoice output{table.items("columns")};
  if (const auto every = table.find("every")) output.every = every->integer(1, 1'000'000'000);
  return output;
}

void read_iteration(const Field& table, Experiment& experiment) {
  table.allow_keys({"structure", "tolerance", "max_runs"});
  IterationChoice& iteration = experiment.iteration;
  const std::vector<std::string> names = names_of(experiment.substructures);
  std::set<std::size_t> seen;
  for (const Field& name : table.items("structure")) {
    iteration.structure.push_back(name.choice(names));
    if (!seen.insert(iteration.structure.back()).second) name.reject("each name once");
  }
  if (const auto field = table.find("tolerance")) {
    iteration.tolerance =
        field->within(IterationChoice::least_tolerance, IterationChoice::most_tolerance);
  }
  if (const auto field = table.find("max_runs"))
    iteration.most_runs = field->integer(1, IterationChoice::most_runs_limit);
}

}  // namespace

Field read_experiment_file(const std::filesystem::path& file) {
  std::error_code ignored;
  return Field::read(std::filesystem::is_directory(file, ignored) ? file / "experiment.toml"
                                                                  : file);
}

Experiment read_experiment(const std::filesystem::path& file, const Overrides& overrides) {
  return read_experiment(read_experiment_file(file), overrides);
}

Experiment read_experiment(Field top, const Overrides& overrides) {
  Experiment experiment{.file = top.file(), .top = top};
  if (top.find("kind")) {
    top.at("kind").fail(
        "this is a node file. Give the experiment that names it, or `seam serve` it.");
  }
  top.allow_keys({"title", "analysis", "ground_motion", "point", "substructure", "damping", "load",
                  "stage", "iteration", "output", "links"});
  experiment.title = top.find("title") ? top.at("title").text() : top.file().string();
  for (const Field& table : top.at("point").items()) read_point(table, experiment);
  if (experiment.layout.size() == 0) top.at("point").reject("at least one [[point]]");
  top.forget("point");
  read_substructures(overrides, experiment);
  read_stages(experiment);
  read_excitation(overrides, experiment);
  read_analysis(overrides, experiment);
  read_links(overrides, experiment);
  if (const auto iteration = top.find("iteration")) read_iteration(*iteration, experiment);
  if (const auto output = top.find("output")) experiment.output = read_output(*output);
  return experiment;
}

}  // namespace seam
