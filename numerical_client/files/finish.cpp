#include "numerical_client/files/finish.hpp"

#include <numbers>

#include "core/dynamics/modes.hpp"
#include "core/error.hpp"
#include "numerical_client/solver/condensation.hpp"

namespace seam::solver {
namespace {

/// As a share of a diagonal entry: what rounding can leave of none.
constexpr double negligible_stiffness = 1e-11;

Rayleigh read_rayleigh(const Field& table) {
  table.allow_keys({"ratio", "periods", "mass_factor", "stiffness_factor"});
  const auto mass = table.find("mass_factor");
  const auto stiffness = table.find("stiffness_factor");
  if (mass || stiffness) {
    if (table.find("ratio") || table.find("periods")) {
      table.fail("give ratio and periods, or mass_factor and stiffness_factor, not both.");
    }
    return {mass ? mass->non_negative() : 0.0, stiffness ? stiffness->non_negative() : 0.0};
  }
  const double ratio = read_damping_ratio(table.at("ratio"));
  const std::vector<Field> periods = table.at("periods").items();
  if (periods.size() != 2 || periods[0].positive() == periods[1].positive()) {
    table.at("periods").reject("two different periods in seconds, such as [2.0, 0.4]");
  }
  const auto frequency = [](const Field& period) {
    return 2.0 * std::numbers::pi / period.number();
  };
  return Rayleigh::through(frequency(periods[0]), ratio, frequency(periods[1]), ratio);
}

/// Whether it has mass, and nothing but its interface to hold it, along some axis.
bool floats(const Model& model, const SparseMatrix& stiffness) {
  std::vector<Dof> dofs = dofs_of(model.description.points);
  for (const Dof dof : dofs_of(model.inner_points)) dofs.push_back(dof);
  return std::ranges::any_of(std::array{Dof::ux, Dof::uy, Dof::uz}, [&](Dof direction) {
    double resistance = 0.0;
    double largest = 0.0;
    for (const SparseMatrix::Entry& entry : stiffness.entries()) {
      if (dofs[entry.row] != direction || dofs[entry.column] != direction) continue;
      resistance += entry.value;
      largest = std::max(largest, std::abs(entry.value));
    }
    return model.description.own_mass[axis_of(direction)] > 0.0 &&
           std::abs(resistance) < negligible_stiffness * largest;
  });
}

/// The mass that the motion relative to the interface's one point meets. Damping the whole motion
/// would drag on whatever that point stands on, such as isolators.
SparseMatrix mass_against_base(const Model& model, const Matrices& at_rest) {
  const StaticCondensation condensation(at_rest, model.interface_size());
  if (condensation.is_mechanism()) return at_rest.mass;  // It is refused later.
  const Vector diagonal = at_rest.stiffness.diagonal();
  std::vector<SparseMatrix::Entry> rigid;
  for (int dof = 0; dof < static_cast<int>(model.interface_size()); ++dof) {
    Vector unit(model.interface_size());
    unit[dof] = 1.0;
    const Vector shape = condensation.shape(unit);
    Vector force(shape.size());
    at_rest.stiffness.multiply(shape, force);
    if (std::abs(force[dof]) > negligible_stiffness * diagonal[dof]) continue;
    for (int row = 0; row < std::ssize(shape); ++row) rigid.push_back({row, dof, -shape[row]});
  }
  const SparseMatrix relative = SparseMatrix::diagonal(Vector(model.size(), 1.0)) +
                                SparseMatrix(model.size(), model.size(), std::move(rigid));
  return relative.transposed() * at_rest.mass * relative;
}

SparseMatrix damped_mass(const Field& table, const Model& model, const Rayleigh& rayleigh) {
  if (!table.find("ratio")) return model.linear.mass;
  const Matrices at_rest = model.at_rest();
  if (!floats(model, at_rest.stiffness)) return model.linear.mass;
  if (model.description.points.size() == 1) return mass_against_base(model, at_rest);
  table.fail(fmt::format(
      "only its interface's several points hold this structure, so the mass term would damp its "
      "rigid motion on them, and hide much of an isolator's displacement. In place of the ratio, "
      "give stiffness_factor = {:.4g} alone or, if that drag is meant, with mass_factor = {:.4g}.",
      rayleigh.stiffness_factor, rayleigh.mass_factor));
}

}  // namespace

Model finish_model(const Field& file, Builder::Built built) {
  Model& model = built.model;
  if (const auto step = file.find("inner_step")) model.inner_step = step->positive();
  if (const auto table = file.find("rayleigh")) {
    const Rayleigh rayleigh = read_rayleigh(*table);
    model.linear.damping = model.linear.damping +
                           rayleigh.mass_factor * damped_mass(*table, model, rayleigh) +
                           rayleigh.stiffness_factor * built.damped_stiffness;
  }
  return std::move(model);
}

SubstructureFactory factory_of(const Field& file, Model model) {
  try {
    return factory_of(std::move(model));
  } catch (const Error& error) {
    file.fail(error.what());
  }
}

void add_motion_output(Builder& builder, const Field& table, Dof dof, const Form& motion,
                       bool is_against_ground) {
  const auto field = table.find("quantity");
  const std::size_t chosen =
      field
          ? field->choice(Keys{"displacement", "velocity", "acceleration", "absolute_acceleration"})
          : 0;
  const std::size_t order = std::min<std::size_t>(chosen, 2);
  Quantity quantity;
  quantity.*std::array{&Quantity::displacement, &Quantity::velocity,
                       &Quantity::acceleration}[order] = motion;
  if (chosen == 3 && is_against_ground && !is_rotation(dof)) {
    quantity.ground_acceleration = {{{static_cast<int>(dof), 1.0}}};
  }
  builder.add_output({table.at("name").name(),
                      Measures::of(dof).deformation_unit + std::array{"", "/s", "/s2"}[order]},
                     quantity);
}

}  // namespace seam::solver
