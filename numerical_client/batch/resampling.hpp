#pragma once

#include "core/batch_solver.hpp"
#include "numerical_client/batch/solver_output.hpp"

namespace seam {

/// Integrates from rest by the trapezoidal rule, as the average-acceleration method does.
GroundHistory integrate_ground(const LoadHistory& history);

/// Brings a solver's output to the history's steps, relative to the ground, one row a step.
///
/// A missing velocity or acceleration comes from the parabola through three outputs, and values
/// between outputs from cubics. Both work on absolute motion, which is smoother than the ground's
/// and is what a damper feels. Throws Error (numerical) if the output ends early or late,
/// or is too coarse.
Motion resample(SolverOutput output, const OutputLayout& layout, const std::vector<Dof>& dofs,
                double step, const GroundHistory& ground);

}  // namespace seam
