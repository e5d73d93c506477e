#include "core/dynamics/scheme.hpp"

#include <cmath>
#include <limits>

#include "core/dynamics/linear_solver.hpp"

namespace seam {
namespace {

/// These beta and gamma give second order, and the most damping of high modes.
Scheme with_weights(double alpha_m, double alpha_f, bool iterates) {
  const double lead = 1.0 - alpha_m + alpha_f;
  return {alpha_m, alpha_f, lead * lead / 4.0, lead - 0.5, iterates};
}

Scheme alpha_os(const Dissipation& dissipation) {
  return with_weights(0.0, -dissipation.alpha.value_or(0.0), /*iterates=*/false);
}

Scheme kr_alpha(const Dissipation& dissipation) {
  const double rho = dissipation.rho.value_or(0.75);
  return with_weights((2.0 * rho - 1.0) / (rho + 1.0), rho / (rho + 1.0), /*iterates=*/false);
}

Scheme hht(const Dissipation& dissipation) {
  return with_weights(0.0, -dissipation.alpha.value_or(-0.05), /*iterates=*/true);
}

}  // namespace

const std::vector<NamedScheme>& named_schemes() {
  static const std::vector<NamedScheme> schemes = {
      {"alpha-os", alpha_os, "alpha"},
      {"explicit-newmark", [](const Dissipation&) { return Scheme{.beta = 0.0}; }},
      {"kr-alpha", kr_alpha, "rho"},
      {"newmark", [](const Dissipation&) { return Scheme{.iterates = true}; }},
      {"hht", hht, "alpha"},
  };
  return schemes;
}

// The method is stable just while M - (dt^2 / 4) K is positive definite, so bisection finds the
// limit with no eigenproblem, at any size.
double explicit_step_limit(const SparseMatrix& stiffness, const SparseMatrix& mass) {
  const auto is_stable = [&](double step) {
    return is_positive_definite(mass + (-step * step / 4.0) * stiffness);
  };
  double stable = 1e-12;
  double unstable = 1e6;
  if (!is_stable(stable)) return 0.0;
  if (is_stable(unstable)) return std::numeric_limits<double>::infinity();
  while (unstable > stable * (1.0 + 1e-7)) {
    const double middle = std::sqrt(stable * unstable);
    (is_stable(middle) ? stable : unstable) = middle;
  }
  return stable;
}

}  // namespace seam
