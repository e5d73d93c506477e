#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/sparse_matrix.hpp"

namespace seam {

/// P A P' = L L' for a symmetric matrix A. Runs of columns of L with one pattern are stored,
/// factored and solved with as dense blocks: Ng and Peyton (1993), SIAM J. Sci. Comput. 14(5),
/// 1034-1056. For a frame in 3D that is several times quicker than Eigen's own, which goes column
/// by column. CHOLMOD does the same, but would load a BLAS and its threads into every process.
class Cholesky {
 public:
  /// Finds the order and the pattern. Throws Error (input) if L would not fit in 8 GB.
  explicit Cholesky(const SparseMatrix& matrix);
  Cholesky(const Cholesky&) = delete;
  Cholesky& operator=(const Cholesky&) = delete;

  /// The entries of L.
  std::size_t fill() const { return fill_; }
  /// Factors the same matrix, once. False unless each pivot is above `least_pivot` of its diagonal
  /// entry, and so false if A is not positive definite.
  bool factor(const SparseMatrix& matrix, double least_pivot = 0.0);

  /// y = inverse(L) P x
  void solve_lower(std::span<const double> x, std::span<double> y);
  /// x = P' inverse(L') y, which overwrites y.
  void solve_upper(std::span<double> y, std::span<double> x);

 private:
  struct Block {
    int first;  // Of its columns.
    int width;
    std::span<const int> below;  // Its rows under those columns' own.
    std::size_t offset = 0;

    int height() const { return width + static_cast<int>(below.size()); }
    /// Where a row of L lies within it.
    int place_of(int row) const;
  };

  /// Blocks in order, which one thread solves with.
  struct Share {
    std::vector<Block> blocks;
    std::size_t entries = 0;
    Vector work;
  };
  /// Two sets of whole branches of the elimination tree, and the trunk that waits for both.
  using Shares = std::array<Share, 3>;

  void find_patterns(const SparseMatrix& matrix);
  Shares share_out(std::size_t most_in_branch) const;
  void choose_shares();
  void pass_down(Share& share, std::span<double> y);
  void pass_up(Share& share, std::span<double> y);
  void update_later_blocks(const Block& block, Vector& product, std::vector<int>& places);

  std::vector<int> order_;  // The column of L for each of A.
  std::vector<Block> blocks_;
  std::vector<int> block_of_;
  std::vector<int> rows_;  // All the blocks' `below`.
  std::size_t fill_ = 0;
  Vector values_;
  Shares shares_;
  Vector second_y_;
};

}  // namespace seam
