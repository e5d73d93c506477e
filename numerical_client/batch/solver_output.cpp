#include "numerical_client/batch/solver_output.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/dynamics/vectors.hpp"
#include "core/error.hpp"
#include "core/files/cells.hpp"
#include "core/files/line_reader.hpp"
#include "core/files/table.hpp"

namespace seam {
namespace {

double rounding_of(const Vector& written) {
  const double peak = largest_magnitude(written);
  const double decade = std::pow(10.0, std::floor(std::log10(peak)));
  for (double digit = 1e-4 * decade; digit > 2e-10 * decade; digit /= 10.0) {
    const auto fits = [&](double value) {
      return std::abs(value) < decade || std::abs(std::remainder(value, digit)) < 1e-4 * digit;
    };
    if (std::ranges::all_of(written, fits)) return digit / peak;
  }
  return 0.0;
}

const Column& chosen(const Table& table, const ColumnChoice& choice) {
  if (const auto* name = std::get_if<std::string>(&choice)) return table.at(*name);
  const std::size_t number = std::get<std::size_t>(choice);
  if (!table.left_out.empty()) {
    throw Error(ErrorKind::input,
                "{}: the column {} holds no numbers, so it is unclear which is column {}. Choose "
                "the columns by name.",
                table.file.string(), excerpt(table.left_out[0]), number);
  }
  if (number > table.columns.size()) {
    throw Error(ErrorKind::input, "{}: the node file asks for column {}, but there are only {}.",
                table.file.string(), number, table.columns.size());
  }
  return table.columns[number - 1];
}

/// A unit in the column's header goes before the node file's.
Vector in_si(const Table& table, const Column& column, Unit otherwise) {
  if (column.unit) return table.in_si(column, otherwise.dimension);
  Vector values = column.values;
  for (double& value : values) value *= otherwise.in_si;
  return values;
}

SolverOutput read_tables(const OutputLayout& layout, const BatchInterface& interface,
                         const std::filesystem::path& folder) {
  const std::vector<Dof> dofs = dofs_of(interface.points);
  SolverOutput output;
  Table table;
  for (int order = 0; order < 3; ++order) {
    const std::optional<OutputSource>& source = layout.sources[order];
    if (!source) continue;
    if (table.file != folder / source->file) table = read_table(folder / source->file);
    output[order] = {table.file, source->is_absolute,
                     in_si(table, chosen(table, layout.time), {1.0, dimension::time})};
    for (std::size_t dof = 0; dof < dofs.size(); ++dof) {
      Unit unit{interface.units.motion_at(dofs[dof]),
                is_rotation(dofs[dof]) ? dimension::angle : dimension::length};
      unit.dimension.time = -order;
      const Column& column = chosen(table, source->columns[dof]);
      output[order].values.push_back(in_si(table, column, unit));
      output[order].rounding = std::max(output[order].rounding, rounding_of(column.values));
    }
  }
  return output;
}

/// Reads what *NODE PRINT writes: a heading for each variable, set and time, then a line a node.
///
///    displacements (vx,vy,vz) for set ROOF and time  0.1000000E-01
///
///            9  6.313120E-08  0.000000E+00  0.000000E+00
class CalculixReader {
 public:
  CalculixReader(const OutputLayout& layout, const BatchInterface& interface,
                 const std::filesystem::path& folder)
      : nodes_(layout.calculix_nodes),
        interface_(interface),
        lines_(folder / layout.sources[0]->file) {
    std::size_t dofs = 0;
    for (const Point& point : interface.points) {
      points_.emplace(static_cast<double>(nodes_[first_dofs_.size()]), first_dofs_.size());
      first_dofs_.push_back(dofs);
      dofs += point.dofs.size();
    }
    output_.fill({lines_.file(), layout.sources[0]->is_absolute, {}, std::vector<Vector>(dofs)});
  }

  SolverOutput read() && {
    while (const auto line = lines_.next()) {
      split_cells(*line, ' ', cells_);
      if (cells_.empty()) continue;
      if (!parse_number(cells_[0])) {
        read_heading();
      } else if (block_ != nullptr) {
        read_node();
      }
    }
    if (lines_.lacks_line_end()) lines_.fail("the file ends in the middle of a line.");
    if (output_[0].times.empty()) {
      lines_.fail("the file holds no displacements. Ask for U and V with *NODE PRINT.");
    }
    for (Samples& samples : output_) {
      check_whole(samples);
      for (Vector& values : samples.values) {
        samples.rounding = std::max(samples.rounding, rounding_of(values));
        for (double& value : values) value *= interface_.units.length;
      }
    }
    return std::move(output_);
  }

 private:
  void read_heading() {
    block_ = cells_[0] == "displacements" ? &output_[0]
             : cells_[0] == "velocities"  ? &output_[1]
                                          : nullptr;
    if (block_ == nullptr) return;
    const double time = number(cells_.back());
    if (!block_->times.empty() && block_->times.back() == time) return;
    check_whole(*block_);
    block_->times.push_back(time);
  }

  void read_node() {
    for (auto [found, end] = points_.equal_range(number(cells_[0])); found != end; ++found) {
      const std::size_t point = found->second;
      if (cells_.size() > 4 && cells_.back() == "L") {
        lines_.fail("this node is printed in local axes. Add GLOBAL=YES to *NODE PRINT.");
      }
      if (cells_.size() < 4) lines_.fail("expected a node and three numbers.");
      std::size_t index = first_dofs_[point];
      for (const Dof dof : interface_.points[point].dofs) {
        // A node that is in two sets is printed twice.
        Vector& values = block_->values[index++];
        values.resize(block_->times.size());
        values.back() = number(cells_[1 + axis_of(dof)]);
      }
    }
  }

  void check_whole(const Samples& samples) const {
    for (std::size_t point = 0; point < nodes_.size(); ++point) {
      if (samples.values[first_dofs_[point]].size() == samples.times.size()) continue;
      lines_.fail(
          fmt::format("node {} was not printed at time {}. Put it in the set of *NODE PRINT.",
                      nodes_[point], samples.times.back()));
    }
  }

  double number(std::string_view cell) const {
    if (const auto value = parse_number(cell)) return *value;
    lines_.fail(fmt::format("{} is not a finite number.", excerpt(cell)));
  }

  const std::vector<std::int64_t>& nodes_;
  const BatchInterface& interface_;
  LineReader lines_;
  std::multimap<double, std::size_t> points_;  // By their nodes.
  std::vector<std::size_t> first_dofs_;
  std::vector<std::string_view> cells_;
  SolverOutput output_;
  Samples* block_ = nullptr;
};

}  // namespace

SolverOutput read_solver_output(const OutputLayout& layout, const BatchInterface& interface,
                                const std::filesystem::path& folder) {
  if (layout.calculix_nodes.empty()) return read_tables(layout, interface, folder);
  return CalculixReader(layout, interface, folder).read();
}

}  // namespace seam
