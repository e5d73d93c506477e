#include "core/dynamics/equation.hpp"

namespace seam {

std::string Equation::dof_name(std::size_t dof) const {
  for (const Point& point : structure->describe().points) {
    if (dof < point.dofs.size()) return point.name + " " + name_of(point.dofs[dof]);
    dof -= point.dofs.size();
  }
  return "an unnamed DOF";
}

std::vector<int> Equation::free_dofs() const {
  std::vector<bool> is_imposed(size());
  for (const int dof : imposed) is_imposed[dof] = true;
  std::vector<int> dofs;
  for (int dof = 0; dof < std::ssize(is_imposed); ++dof) {
    if (!is_imposed[dof]) dofs.push_back(dof);
  }
  return dofs;
}

void find_reactions(const Equation& equation, const State& state, std::span<double> reactions) {
  for (std::size_t i = 0; i < reactions.size(); ++i) {
    reactions[i] = state.damping_force[i] + state.restoring_force[i] - state.load[i];
  }
  equation.mass.add_product(state.motion.acceleration, reactions);
}

}  // namespace seam
