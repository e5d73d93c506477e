#pragma once

#include "surrogate/lssvm/machine.hpp"
#include "surrogate/lssvm/rows.hpp"

namespace seam::lssvm {

/// A scale or shape that is being tuned, by its logarithm.
struct Setting {
  std::size_t feature;
  double Feature::*value;
};

/// The change in a setting's logarithm by which its derivative is taken.
constexpr double setting_nudge = 0.01;

/// The rows' features, projected: a column for each direction.
Dense project(const Machine& machine, const Rows& rows);

/// Each row's weighted error.
Vector residuals(const Machine& machine, const Rows& rows);

/// The Gram matrix of [A b], where A holds what the machine's weights multiply at each row, and b
/// the residuals. It gives the best change of the weights.
Dense weight_gram(const Machine& machine, const Rows& rows);

/// The same for the derivatives by everything: the weights, the projection, the centres and the
/// settings, in that order. After the machine's own features, `rows` must hold one more for each
/// setting, nudged. The kernel must be Matern's.
Dense jacobian_gram(const Machine& machine, std::span<const Setting> settings, const Rows& rows);

}  // namespace seam::lssvm
