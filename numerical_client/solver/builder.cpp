#include "numerical_client/solver/builder.hpp"

#include <algorithm>

namespace seam::solver {
namespace {

using Entries = std::vector<SparseMatrix::Entry>;

int index_of(int point, Dof dof) { return 6 * point + static_cast<int>(dof); }

SparseMatrix identity(std::size_t size) { return SparseMatrix::diagonal(Vector(size, 1.0)); }

}  // namespace

Form operator+(Form left, const Form& right) {
  left.terms.insert(left.terms.end(), right.terms.begin(), right.terms.end());
  return left;
}

Form operator*(double factor, Form form) {
  if (factor == 0.0) return {};
  for (auto& term : form.terms) term.second *= factor;
  return form;
}

void Builder::Rows::add(const Form& form, double weight) {
  for (const auto& [column, value] : form.terms) {
    entries.push_back({static_cast<int>(weights.size()), column, value});
  }
  weights.push_back(weight);
}

SparseMatrix Builder::Rows::times(const SparseMatrix& matrix) const {
  return SparseMatrix(weights.size(), matrix.rows(), entries) * matrix;
}

int Builder::add_point(Point point) {
  points_.push_back(std::move(point));
  return static_cast<int>(points_.size()) - 1;
}

Form Builder::motion(int point, Dof dof) const {
  if (std::ranges::count(points_[point].dofs, dof) == 0) return {};
  return {{{index_of(point, dof), 1.0}}};
}

void Builder::tie(int point, Dof dof, Form leaders) {
  ties_[index_of(point, dof)] = std::move(leaders);
}

bool Builder::is_tied(int point, Dof dof) const { return ties_.contains(index_of(point, dof)); }

void Builder::expose(int point, const std::vector<Dof>& dofs) {
  exposed_.emplace_back(point, dofs);
}

Quantity Builder::add_spring(const Form& deformation, const Law& law, double dashpot,
                             bool is_damped) {
  Quantity force{.velocity = dashpot * deformation};
  if (dashpot != 0.0) dashpots_.add(deformation, dashpot);
  if (law.stiffness == 0.0) return force;
  if (is_damped) damped_.add(deformation, law.initial_stiffness());
  if (law.kind == Law::Kind::elastic) {
    elastic_.add(deformation, law.stiffness);
    force.displacement = law.stiffness * deformation;
  } else {
    force.spring_force = {{{static_cast<int>(laws_.size()), 1.0}}};
    yielding_.add(deformation);
    laws_.push_back(law);
  }
  return force;
}

void Builder::add_mass(int point, Dof dof, double mass) {
  if (mass != 0.0) masses_.add(motion(point, dof), mass);
}

void Builder::add_matrices(const std::vector<Form>& dofs, Matrices matrices) {
  for (const Form& dof : dofs) matrix_dofs_.add(dof);
  matrices_ = std::move(matrices);
}

void Builder::add_p_delta(const Form& sway, const Form& tension_over_length) {
  if (sway.terms.empty()) return;
  sways_.add(sway);
  tensions_.add(tension_over_length);
}

void Builder::add_output(Signal signal, const Quantity& quantity) {
  signals_.push_back(std::move(signal));
  outputs_[0].add(quantity.displacement);
  outputs_[1].add(quantity.velocity);
  outputs_[2].add(quantity.acceleration);
  outputs_[3].add(quantity.ground_acceleration);
  outputs_[4].add(quantity.spring_force);
}

std::vector<bool> Builder::find_used() const {
  std::vector<bool> is_used(6 * points_.size());
  for (const Rows* rows : {&elastic_, &yielding_, &dashpots_, &masses_, &sways_, &matrix_dofs_}) {
    for (const auto& entry : rows->entries) is_used[entry.column] = true;
  }
  for (const auto& [follower, leaders] : ties_) {
    for (const auto& term : leaders.terms) {
      if (is_used[follower]) is_used[term.first] = true;
    }
  }
  for (const auto& tie : ties_) is_used[tie.first] = false;
  return is_used;
}

SparseMatrix Builder::number_dofs(Model& model) const {
  std::vector<int> numbers(6 * points_.size(), -1);
  Entries entries;
  const auto number = [&](int index) {
    numbers[index] = static_cast<int>(entries.size());
    entries.push_back({index, numbers[index], 1.0});
  };
  for (const auto& [point, dofs] : exposed_) {
    model.description.points.push_back({points_[point].name, dofs});
    for (const Dof dof : dofs) number(index_of(point, dof));
  }
  const std::vector<bool> is_used = find_used();
  for (int point = 0; point < std::ssize(points_); ++point) {
    Point inner{points_[point].name, {}};
    for (const Dof dof : points_[point].dofs) {
      if (!is_used[index_of(point, dof)] || numbers[index_of(point, dof)] >= 0) continue;
      number(index_of(point, dof));
      inner.dofs.push_back(dof);
    }
    if (!inner.dofs.empty()) model.inner_points.push_back(std::move(inner));
  }
  const std::size_t size = entries.size();
  for (const auto& [follower, leaders] : ties_) {
    for (const auto& [leader, weight] : leaders.terms) {
      if (numbers[leader] >= 0) entries.push_back({follower, numbers[leader], weight});
    }
  }
  return {numbers.size(), size, std::move(entries)};
}

SparseMatrix Builder::ground_influence() const {
  Entries entries;
  for (int index = 0; index < 6 * std::ssize(points_); ++index) {
    const auto tie = ties_.find(index);
    const bool is_fixed = tie != ties_.end() && tie->second.terms.empty();
    if (index % 6 < 3 && !is_fixed) entries.push_back({index, index % 6, 1.0});
  }
  return {6 * points_.size(), 3, std::move(entries)};
}

Builder::Built Builder::build(std::string kind) const {
  Model model{.description = {.kind = std::move(kind), .outputs = signals_}, .laws = laws_};
  const SparseMatrix spread = number_dofs(model);
  const auto matrix_of = [&](const Rows& rows, const SparseMatrix& whole,
                             const SparseMatrix& motions) {
    const SparseMatrix placed = matrix_dofs_.times(motions);
    return weighted_square(rows.times(motions), rows.weights) +
           placed.transposed() * whole * placed;
  };
  model.linear = {matrix_of(elastic_, matrices_.stiffness, spread),
                  matrix_of(dashpots_, matrices_.damping, spread),
                  matrix_of(masses_, matrices_.mass, spread)};
  const SparseMatrix influence = ground_influence();
  const SparseMatrix pulled =
      matrix_of(masses_, matrices_.mass, identity(spread.rows())) * influence;
  model.ground_mass = spread.transposed() * pulled;
  std::ranges::copy((influence.transposed() * pulled).diagonal(),
                    model.description.own_mass.begin());
  model.deformation = yielding_.times(spread);
  model.sway = sways_.times(spread);
  model.sway_stiffness = tensions_.times(spread);
  model.outputs = {outputs_[0].times(spread), outputs_[1].times(spread), outputs_[2].times(spread),
                   outputs_[3].times(identity(3)), outputs_[4].times(identity(laws_.size()))};
  return {std::move(model), matrix_of(damped_, matrices_.stiffness, spread)};
}

}  // namespace seam::solver
