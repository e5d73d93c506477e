#include <set>

#include <fmt/core.h>

#include "core/names.hpp"
#include "numerical_client/files/finish.hpp"
#include "numerical_client/files/matrix_market.hpp"
#include "numerical_client/kinds.hpp"

namespace seam::solver {
namespace {

/// The rows of the files, each as a point with one DOF, but for those that the interface joins.
class Rows {
 public:
  Rows(const Field& file, std::size_t size) : forms_(size) {
    const Field list = file.at("dofs");
    for (const Field& item : list.items()) pattern_.push_back(item.dof());
    if (pattern_.empty() || size % pattern_.size() != 0) {
      list.reject(
          fmt::format("the DOF of each of the {} rows, or a list that repeats to fill them", size));
    }
    const Field interface = file.at("interface");
    for (const Field& point : interface.entries()) add_interface_point(point);
    if (interface.entries().empty()) interface.reject("at least one point, such as { roof = [7] }");
    for (std::size_t row = 0; row < size; ++row) {
      if (!forms_[row].terms.empty()) continue;
      const int point = builder_.add_point({fmt::format("row {}", row + 1), {dof(row)}});
      forms_[row] = builder_.motion(point, dof(row));
    }
  }

  Builder& builder() { return builder_; }
  const std::vector<Form>& forms() const { return forms_; }
  Dof dof(std::size_t row) const { return pattern_[row % pattern_.size()]; }
  std::size_t row(const Field& number) const { return number.integer(1, std::ssize(forms_)) - 1; }

 private:
  void add_interface_point(const Field& list) {
    Point point{list.key(), {}};
    for (const Field& item : list.items()) {
      if (std::ranges::count(point.dofs, dof(row(item))) > 0) list.reject("rows of different DOFs");
      point.dofs.push_back(dof(row(item)));
    }
    if (point.dofs.empty()) list.reject("the number of at least one row");
    const int index = builder_.add_point(point);
    builder_.expose(index, point.dofs);
    for (const Field& item : list.items()) {
      if (!forms_[row(item)].terms.empty()) item.reject("a row that no other point has");
      forms_[row(item)] = builder_.motion(index, dof(row(item)));
    }
  }

  Builder builder_;
  std::vector<Dof> pattern_;
  std::vector<Form> forms_;
};

void check_matrix(const Field& key, const SparseMatrix& matrix, std::size_t size) {
  if (matrix.rows() != size) {
    key.reject(
        fmt::format("a matrix of {} rows, like the stiffness, but it has {}", size, matrix.rows()));
  }
  const Vector diagonal = matrix.diagonal();
  if (const auto least = std::ranges::min_element(diagonal); *least < 0.0) {
    key.reject(fmt::format("no negative diagonal, but row {} has {:g}",
                           least - diagonal.begin() + 1, *least));
  }
  const auto has_side = [&](int side) {
    return std::ranges::any_of(
        matrix.entries(), [&](const auto& entry) { return side * (entry.row - entry.column) > 0; });
  };
  if (has_side(1) != has_side(-1)) {
    key.reject("a whole matrix, but it has one triangle only",
               "Write symmetric for general in that file's first line.");
  }
}

/// An export with few digits leaves a matrix a little unsymmetric, which would slow every solve.
SparseMatrix evened(const SparseMatrix& matrix) {
  const Vector scale = matrix.diagonal();
  const SparseMatrix gaps = matrix + -1.0 * matrix.transposed();
  const bool is_rounding = std::ranges::all_of(gaps.entries(), [&](const auto& gap) {
    return std::abs(gap.value) <= 1e-6 * std::sqrt(scale[gap.row] * scale[gap.column]);
  });
  return is_rounding ? 0.5 * (matrix + matrix.transposed()) : matrix;
}

}  // namespace

Model read_matrices_model(const Field& file) {
  file.allow_keys(large_model_keys +
                  Keys{"stiffness", "damping", "mass", "dofs", "interface", "output"});
  const SparseMatrix stiffness = read_matrix_market(file.at("stiffness").path());
  Rows rows(file, stiffness.rows());

  const Field number = file.at("interface").entries()[0].items()[0];
  Vector lever(stiffness.rows(), 1.0);
  for (std::size_t row = 0; row < lever.size(); ++row) {
    if (is_rotation(rows.dof(row))) lever[row] = unit_of(number, dimension::length);
  }
  const SparseMatrix levers = SparseMatrix::diagonal(lever);
  const auto in_si = [&](std::string_view key, Dimension dimension) -> SparseMatrix {
    const auto field = file.find(key);
    if (!field) return {lever.size(), lever.size()};
    const SparseMatrix matrix = key == "stiffness" ? stiffness : read_matrix_market(field->path());
    check_matrix(*field, matrix, lever.size());
    return unit_of(number, dimension) * (levers * evened(matrix) * levers);
  };
  constexpr Dimension per_length = dimension::force / dimension::length;
  rows.builder().add_matrices(rows.forms(),
                              {in_si("stiffness", per_length), in_si("damping", per_length),
                               in_si("mass", dimension::mass)});

  std::set<std::string> names;
  for (const Field& table : file.items("output")) {
    table.allow_keys({"name", "row", "quantity"});
    const std::size_t row = rows.row(table.at("row"));
    add_motion_output(rows.builder(), table, rows.dof(row), rows.forms()[row],
                      /*is_against_ground=*/true);
    if (!names.insert(lower_case(table.at("name").text())).second) {
      table.at("name").reject("a name that no other output has");
    }
  }
  return finish_model(file, rows.builder().build("matrices"));
}

SubstructureFactory read_matrices_node(const Field& file) {
  return factory_of(file, read_matrices_model(file));
}

}  // namespace seam::solver
