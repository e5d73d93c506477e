#pragma once

#include "core/substructure.hpp"
#include "numerical_client/solver/law.hpp"

namespace seam::solver {

/// The magnetorheological damper of Spencer, Dyke, Sain and Carlson (1997), J. Eng. Mech. 123(3),
/// 230-238, with their values in SI. With x its stroke and V the voltage,
///
///   F  = c1 y' + k1 (x - x0)
///   y' = (alpha z + c0 x' + k0 (x - y)) / (c0 + c1)
///   u' = -eta (u - V)
///
/// where z follows x - y by `hysteresis`, and alpha, c0 and c1 are each a + b u.
struct MrDamper {
  double c0a = 2100.0;
  double c0b = 350.0;
  double c1a = 28300.0;
  double c1b = 295.0;
  double alpha_a = 14000.0;
  double alpha_b = 69500.0;
  double k0 = 4690.0;
  double k1 = 500.0;
  double x0 = 0.143;
  double eta = 190.0;
  BoucWen hysteresis;

  double force_factor = 1.0;
  double voltage = 0.0;  ///< If the experiment gives none. The damping is declared at this one.
  Dof dof = Dof::ux;
};

/// A command's voltage acts throughout its step; in a step of no length u takes it at once.
std::unique_ptr<Substructure> make_mr_damper(const MrDamper& damper);

}  // namespace seam::solver
