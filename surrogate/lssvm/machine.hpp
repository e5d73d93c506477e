#pragma once

#include "surrogate/dense.hpp"
#include "surrogate/features.hpp"
#include "surrogate/predictor.hpp"
#include "surrogate/training_set.hpp"

namespace seam::v1 {
class Lssvm;
}

namespace seam::lssvm {

/// Functions of a distance r.
enum class Kernel {
  matern,   ///< (1 + r) exp(-r), Matern's of order 3/2
  gaussian  ///< exp(-r^2), the RBF kernel
};

/// A least-squares support vector machine for one output. Of the features x,
///
///   f = bias + linear . x + sum_j support_j kernel(|projection x - centre_j|)
struct Machine {
  Kernel kernel = Kernel::matern;
  std::vector<Feature> features;
  Dense projection;  ///< A row for each feature, a column for each direction.
  Dense centres;     ///< A row for each centre, a column for each direction.
  Vector weights;    ///< The bias, then the linear weights, then the support values.

  std::size_t directions() const { return projection.columns(); }
  std::size_t first_support() const { return 1 + features.size(); }
};

/// Replaces squared distances by the kernel's values. `decays` receives their exponential factor.
void apply_kernel(Kernel kernel, std::span<double> values, std::span<double> decays);

/// A predictor with one output for each machine.
std::unique_ptr<Predictor> make_predictor(std::vector<Machine> machines);

/// Throws Error (input) if the sizes contradict each other.
std::unique_ptr<Predictor> load_predictor(const v1::Lssvm& saved, const Shape& shape);

}  // namespace seam::lssvm
