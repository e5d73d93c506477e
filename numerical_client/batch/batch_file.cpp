#include <algorithm>

#include "core/error.hpp"
#include "core/names.hpp"
#include "numerical_client/batch/batch_node.hpp"
#include "numerical_client/programs.hpp"

namespace seam {
namespace {

namespace fs = std::filesystem;

bool stays_inside(const fs::path& name) {
  return name.is_relative() && !name.empty() && *name.begin() != ".." && name != ".";
}

/// A file that the solver writes.
fs::path read_written_name(const Field& field) {
  fs::path name = fs::path(field.text()).lexically_normal();
  if (!stays_inside(name)) field.reject("the name of a file inside the pass's folder");
  return name;
}

std::vector<Field> at_least_one(const Field& table, std::string_view key) {
  std::vector<Field> items = table.at(key).items();
  if (items.empty()) table.at(key).reject("at least one");
  return items;
}

BatchInterface read_interface(const Field& file) {
  BatchInterface result{.units = ConsistentUnits::read(file)};
  for (const Field& point : at_least_one(file, "point")) {
    point.allow_keys({"name", "dofs"});
    const std::string name = point.at("name").name();
    if (find_name(names_of(result.points), name)) {
      point.at("name").reject("a name that no other point has");
    }
    result.points.push_back({name, point.at("dofs").dofs()});
  }
  return result;
}

/// Looked for now, or a missing second program would be found out only after the first has run.
std::string read_program(const Field& field) {
  const std::string name = field.text();
  if (name.find('/') != std::string::npos) {
    if (!is_program(field.path())) field.reject("a program", "Make it executable with chmod +x.");
    return fs::absolute(field.path());
  }
  const std::vector<fs::path> found = programs_in_path(name);
  if (found.empty()) field.reject("a program in PATH", "Install it, or give its path.");
  return found.front();
}

SolverCommands read_commands(const Field& file) {
  SolverCommands commands;
  for (const Field& command : at_least_one(file, "commands")) {
    if (!command.is_list() || command.items().empty()) {
      command.reject("a list of a program and its arguments for each command",
                     R"(There is no shell: write commands = [["ccx", "model"]].)");
    }
    std::vector<std::string>& words = commands.list.emplace_back();
    for (const Field& word : command.items()) {
      words.push_back(words.empty() ? read_program(word) : word.text());
    }
  }
  if (const auto limit = file.find("time_limit")) commands.time_limit = limit->positive();
  for (const Field& log : file.items("logs")) commands.logs.push_back(read_written_name(log));
  return commands;
}

ColumnChoice read_column(const Field& field) {
  if (field.is_text()) return field.text();
  return static_cast<std::size_t>(field.integer(1, 1'000'000));
}

/// `own` is a list of columns, or a table of them and of what differs from `output`.
OutputSource read_source(const Field& output, const Field& own) {
  const auto key = [&](std::string_view name) {
    return own.is_table() && own.find(name) ? own.at(name) : output.at(name);
  };
  const std::vector<std::string> frames = {"relative", "absolute"};
  return {read_written_name(key("file")), key("motion").choice(frames) == 1};
}

void read_table_output(const Field& output, std::size_t dofs, OutputLayout& layout) {
  if (const auto time = output.find("time")) layout.time = read_column(*time);
  const std::array quantities = {std::optional(output.at("displacement")), output.find("velocity"),
                                 output.find("acceleration")};
  for (std::size_t order = 0; order < quantities.size(); ++order) {
    if (!quantities[order]) continue;
    const Field& own = *quantities[order];
    if (own.is_table()) own.allow_keys({"file", "motion", "columns"});
    OutputSource& source = layout.sources[order].emplace(read_source(output, own));
    const Field columns = own.is_table() ? own.at("columns") : own;
    for (const Field& column : columns.items()) {
      source.columns.push_back(read_column(column));
      if (source.columns.back() == layout.time) column.reject("another column than that of time");
    }
    if (source.columns.size() != dofs) {
      columns.reject(fmt::format("a column for each of the points' {} DOFs", dofs));
    }
  }
}

void read_calculix_output(const Field& output, const std::vector<Point>& points,
                          OutputLayout& layout) {
  layout.sources[0] = read_source(output, output);
  for (const Field& node : output.at("nodes").items()) {
    layout.calculix_nodes.push_back(node.integer(1, 2'000'000'000));
  }
  if (layout.calculix_nodes.size() != points.size()) {
    output.at("nodes").reject(fmt::format("a node for each of the {} points", points.size()));
  }
  if (std::ranges::any_of(dofs_of(points), is_rotation)) {
    output.at("format").fail(
        "CalculiX prints no rotations, so the points can have only ux, uy, uz.");
  }
}

OutputLayout read_output(const Field& output, const std::vector<Point>& points) {
  const std::vector<std::string> formats = {"table", "calculix"};
  const auto format = output.find("format");
  OutputLayout layout;
  if (format && format->choice(formats) == 1) {
    output.allow_keys({"format", "file", "motion", "start_time", "longest_interval", "nodes"});
    read_calculix_output(output, points, layout);
  } else {
    output.allow_keys({"format", "file", "motion", "start_time", "longest_interval", "time",
                       "displacement", "velocity", "acceleration"});
    read_table_output(output, dofs_of(points).size(), layout);
  }
  if (const auto start = output.find("start_time")) layout.start_time = start->non_negative();
  if (const auto most = output.find("longest_interval")) layout.longest_interval = most->positive();
  return layout;
}

void read_inputs(const Field& file, BatchJob& job) {
  std::vector<fs::path> taken;
  for (const auto& source : job.output.sources) {
    if (source) taken.push_back(source->file);
  }
  const auto name_in_pass = [&](const Field& field) {
    fs::path name = (fs::path(field.text()) / "").lexically_normal().parent_path();
    if (!stays_inside(name)) name = fs::canonical(field.path()).filename();
    if (std::ranges::count(taken, name) > 0) {
      field.reject("a name that no other file, template or output has");
    }
    return taken.emplace_back(name);
  };
  for (const Field& field : file.items("files")) {
    job.files.push_back({name_in_pass(field), fs::canonical(field.path())});
    const fs::path& source = job.files.back().content;
    if (!fs::is_directory(source)) continue;
    const fs::path way = job.folder.lexically_relative(source);
    if (way == "." || stays_inside(way))
      field.reject("a folder that does not hold the passes' own");
  }
  for (const Field& field : at_least_one(file, "templates")) {
    job.templates.push_back({name_in_pass(field), InputTemplate(field.path(), job.interface)});
  }
}

/// A force that reaches no template would be lost, and the iteration would converge all the same.
void check_forces(const Field& file, const BatchJob& job) {
  std::size_t index = 0;
  for (const Point& point : job.interface.points) {
    for (const Dof dof : point.dofs) {
      const auto applies = [&](const auto& input) { return input.content.applies_force(index); };
      if (std::ranges::none_of(job.templates, applies)) {
        file.at("templates")
            .fail(
                fmt::format("no template applies the force at {0} {1}. Add {{{{force {0} {1}}}}}.",
                            point.name, name_of(dof)));
      }
      ++index;
    }
  }
}

fs::path read_folder(const Field& file) {
  if (const auto folder = file.find("folder")) {
    if (!fs::is_directory(folder->path())) folder->reject("a folder");
    return fs::canonical(folder->path());
  }
  std::error_code error;
  const fs::path temporary = fs::temp_directory_path(error);
  if (error) file.fail(fmt::format("TMPDIR cannot be used: {}. Give a 'folder'.", error.message()));
  return fs::canonical(temporary);
}

}  // namespace

SubstructureFactory read_batch_node(const Field& file) {
  file.allow_keys({"kind", "title", "point", "commands", "templates", "files", "output", "logs",
                   "time_limit", "folder", "keep"});
  auto job = std::make_shared<BatchJob>();
  job->interface = read_interface(file);
  job->output = read_output(file.at("output"), job->interface.points);
  job->folder = read_folder(file);
  read_inputs(file, *job);
  check_forces(file, *job);
  job->commands = read_commands(file);
  const std::vector<std::string> keeps = {"last", "all", "none"};
  if (const auto keep = file.find("keep")) job->keep = static_cast<Keep>(keep->choice(keeps));
  return [job] { return make_batch_node(job); };
}

}  // namespace seam
