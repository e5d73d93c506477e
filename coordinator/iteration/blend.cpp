#include "coordinator/iteration/blend.hpp"

#include "coordinator/iteration/least_squares.hpp"
#include "core/dynamics/vectors.hpp"

namespace seam {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr std::size_t blocks = 200;
// The blocks over which a residual fades to 1/e, behind the time that shares are for and ahead of
// it.
constexpr double blocks_behind = 20.0;
constexpr double blocks_ahead = 2.0;
constexpr double reluctance = 0.1;

double size_of(const Trace& trace) { return std::sqrt(dot(trace.answered, trace.answered)); }

/// For each block, the products of the passes' residuals with one another.
std::vector<MatrixXd> products_of(const std::vector<const Pass*>& passes, std::size_t block) {
  const Pass& newest = *passes.back();
  const Index steps = std::ssize(newest.front().applied);
  const auto length = static_cast<Index>(block);
  const Index count = std::ssize(passes);
  std::vector<MatrixXd> products((steps + length - 1) / length, MatrixXd::Zero(count, count));
  double largest = 0.0;
  for (const Trace& trace : newest) largest = std::max(largest, size_of(trace));
  MatrixXd residuals(steps, count);
  for (std::size_t dof = 0; largest > 0.0 && dof < newest.size(); ++dof) {
    const double size = std::max(size_of(newest[dof]), 1e-3 * largest);
    for (Index i = 0; i < count; ++i) {
      const Trace& trace = (*passes[i])[dof];
      residuals.col(i) = (as_eigen(trace.answered) - as_eigen(trace.applied)) / size;
    }
    for (Index first = 0; first < steps; first += length) {
      const auto rows = residuals.middleRows(first, std::min(length, steps - first));
      products[first / length].noalias() += rows.transpose() * rows;
    }
  }
  return products;
}

/// The shares that leave least, held back by the size of each older pass's residual: what cancels
/// only between large residuals does not survive a nonlinear system.
Vector shares_for(MatrixXd products) {
  const Index older = products.rows() - 1;
  VectorXd shares = VectorXd::Unit(older + 1, older);
  if (older > 0 && products(older, older) > 0.0) {
    products /= products(older, older);
    products.diagonal().head(older).array() +=
        reluctance * (1.0 + products.diagonal().head(older).array());
    shares = solve_symmetric(products, VectorXd::Ones(older + 1));
    shares /= shares.sum();
  }
  return {shares.begin(), shares.end()};
}

}  // namespace

Blend::Blend(const std::vector<const Pass*>& passes)
    : block_(passes.back()->front().applied.size() / blocks + 1) {
  const std::vector<MatrixXd> products = products_of(passes, block_);
  const double past = std::exp(-1.0 / blocks_behind);
  const double future = std::exp(-1.0 / blocks_ahead);
  std::vector<MatrixXd> windows(products.size() + 1, 0.0 * products.front());
  for (std::size_t i = products.size(); i-- > 0;)
    windows[i] = products[i] + future * windows[i + 1];
  MatrixXd so_far = 0.0 * products.front();
  for (std::size_t i = 0; i < windows.size(); ++i) {
    shares_.push_back(shares_for(so_far + windows[i]));
    if (i < products.size()) so_far = past * so_far + products[i];
  }
}

void Blend::add(std::size_t index, const Vector& history, Vector& sum) const {
  sum.resize(history.size());
  for (std::size_t first = 0, block = 0; first < history.size(); first += block_, ++block) {
    const double from = shares_[block][index];
    const double rise = (shares_[block + 1][index] - from) / static_cast<double>(block_);
    for (std::size_t i = first; i < std::min(first + block_, history.size()); ++i)
      sum[i] += (from + rise * static_cast<double>(i - first)) * history[i];
  }
}

}  // namespace seam
