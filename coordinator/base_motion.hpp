#pragma once

#include <optional>

#include "core/sparse_matrix.hpp"

namespace seam {

/// The rigid motion that a part of a structure takes from what holds it, as a building does from
/// its isolators. Of a motion u it is `shapes * amounts * u`.
struct BaseMotion {
  SparseMatrix shapes;   ///< A column for each way in which the part can move unstrained.
  SparseMatrix amounts;  ///< A row for each, such that `amounts * shapes` is the identity.

  /// The mass matrix of the motion relative to the base.
  SparseMatrix relative(const SparseMatrix& mass) const;
};

/// Fits the rigid motions of the part with this `stiffness` to the DOFs that `others` hold, by
/// least squares with their stiffness as the weight. One that nothing holds is fitted to the whole
/// part. A part that stands on the ground has none. Nothing if the matrices would grow too large.
std::optional<BaseMotion> find_base_motion(const SparseMatrix& stiffness,
                                           const SparseMatrix& others);

}  // namespace seam
