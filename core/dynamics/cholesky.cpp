#include "core/dynamics/cholesky.hpp"

#include <algorithm>
#include <future>
#include <memory>

#include <Eigen/Cholesky>
#include <Eigen/SparseCholesky>
#include <sys/mman.h>

#include "core/dynamics/eigen_view.hpp"
#include "core/dynamics/vectors.hpp"
#include "core/error.hpp"

namespace seam {
namespace {

/// A wider block would store more zeros above its diagonal, and be no quicker.
constexpr int most_width = 64;
/// From here on, a pass takes far longer than starting a second thread.
constexpr std::size_t least_shared_fill = 2'000'000;
constexpr std::size_t most_fill = 1'000'000'000;

using Panel = Eigen::Map<Eigen::MatrixXd>;
constexpr int lanes = 8;
using Lanes = Eigen::Matrix<double, lanes, 1>;
constexpr int look_ahead = 512;

/// Eigen's minimum-degree order, with its elimination tree and its count of each column's entries.
struct Analysis : Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>> {
  using SimplicialCholeskyBase::m_nonZerosPerCol;
  using SimplicialCholeskyBase::m_parent;
};

/// For memory that is reserved and not yet touched. It makes a large solve a sixth quicker, and
/// nothing is lost if the system declines.
void ask_for_huge_pages(Vector& values) {
  constexpr std::size_t huge_page = 2 << 20;
  void* start = values.data();
  std::size_t bytes = values.capacity() * sizeof(double);
  if (std::align(huge_page, huge_page, start, bytes) != nullptr)
    madvise(start, bytes, MADV_HUGEPAGE);
}

}  // namespace

int Cholesky::Block::place_of(int row) const {
  if (row < first + width) return row - first;
  return width + static_cast<int>(std::ranges::lower_bound(below, row) - below.begin());
}

Cholesky::Cholesky(const SparseMatrix& matrix) {
  Analysis analysis;
  analysis.analyzePattern(to_eigen(matrix));
  const auto& order = analysis.permutationP().indices();
  order_.assign(order.begin(), order.end());
  const auto& counts = analysis.m_nonZerosPerCol;
  for (int column = 0; column < std::ssize(order_); ++column) {
    // A few stored zeros cost less than gathering the rows of one more block.
    const bool continues =
        column > 0 && analysis.m_parent[column - 1] == column &&
        blocks_.back().width < most_width &&
        blocks_.back().width * (counts[column] + 1 - counts[column - 1]) <= 2 * counts[column - 1];
    if (!continues) blocks_.push_back({column, 0});
    ++blocks_.back().width;
    block_of_.push_back(static_cast<int>(blocks_.size()) - 1);
    fill_ += counts[column] + 1;
  }
  if (fill_ > most_fill) {
    throw Error(ErrorKind::input, "A matrix of {} rows would take {} GB to factor; the most is 8.",
                matrix.rows(), fill_ * sizeof(double) / 1'000'000'000);
  }
}

// A block has the rows of A's own entries, and those of the blocks whose first row below is in it.
void Cholesky::find_patterns(const SparseMatrix& matrix) {
  std::vector<std::vector<int>> patterns(blocks_.size());
  for (const auto& [row, column, value] : matrix.entries()) {
    const auto [low, high] = std::minmax(order_[row], order_[column]);
    if (row > column) patterns[block_of_[low]].push_back(high);
  }
  std::vector<std::size_t> starts = {0};
  for (std::size_t i = 0; i < blocks_.size(); ++i) {
    std::vector<int> below = std::move(patterns[i]);
    std::erase_if(below, [&](int row) { return block_of_[row] == static_cast<int>(i); });
    std::ranges::sort(below);
    below.erase(std::unique(below.begin(), below.end()), below.end());
    rows_.insert(rows_.end(), below.begin(), below.end());
    starts.push_back(rows_.size());
    if (below.empty()) continue;
    std::vector<int>& parent = patterns[block_of_[below.front()]];
    parent.insert(parent.end(), below.begin(), below.end());
  }
  std::size_t stored = 0;
  for (std::size_t i = 0; i < blocks_.size(); ++i) {
    blocks_[i].below = std::span(rows_).subspan(starts[i], starts[i + 1] - starts[i]);
    blocks_[i].offset = stored;
    stored += static_cast<std::size_t>(blocks_[i].height()) * blocks_[i].width;
  }
  values_.reserve(stored + lanes);
  ask_for_huge_pages(values_);
  values_.resize(stored + lanes);
}

Cholesky::Shares Cholesky::share_out(std::size_t most_in_branch) const {
  constexpr std::size_t trunk = 2;
  const auto parent = [&](std::size_t i) {
    return blocks_[i].below.empty() ? blocks_.size() : block_of_[blocks_[i].below.front()];
  };
  const auto entries = [&](std::size_t i) {
    return std::size_t{1} * blocks_[i].height() * blocks_[i].width;
  };
  std::vector<std::size_t> in_branch(blocks_.size() + 1);
  for (std::size_t i = 0; i < blocks_.size(); ++i)
    in_branch[parent(i)] += in_branch[i] += entries(i);
  std::vector<std::size_t> branches;
  for (std::size_t i = 0; i < blocks_.size(); ++i) {
    const bool is_on_trunk = parent(i) == blocks_.size() || in_branch[parent(i)] > most_in_branch;
    if (is_on_trunk && in_branch[i] <= most_in_branch) branches.push_back(i);
  }
  std::ranges::stable_sort(branches, std::greater(), [&](std::size_t i) { return in_branch[i]; });

  Shares shares;
  std::vector<std::size_t> owner(blocks_.size() + 1, trunk);
  for (const std::size_t i : branches) {
    owner[i] = shares[1].entries < shares[0].entries ? 1 : 0;
    shares[owner[i]].entries += in_branch[i];
  }
  for (std::size_t i = blocks_.size(); i-- > 0;) {
    if (owner[i] == trunk) owner[i] = owner[parent(i)];
    if (owner[i] == trunk) shares[trunk].entries += entries(i);
  }
  for (std::size_t i = 0; i < blocks_.size(); ++i) shares[owner[i]].blocks.push_back(blocks_[i]);
  return shares;
}

// The shares depend on the matrix alone, so the result is the same on any number of cores.
void Cholesky::choose_shares() {
  const auto cost = [](const Shares& shares) {
    return std::max(shares[0].entries, shares[1].entries) + shares[2].entries;
  };
  shares_ = share_out(0);
  for (std::size_t part = 1; fill_ >= least_shared_fill && part <= 10; ++part) {
    Shares shares = share_out(fill_ * part / 20);
    if (cost(shares) < cost(shares_)) shares_ = std::move(shares);
  }
  for (Share& share : shares_) share.work.resize(order_.size() + lanes);
}

bool Cholesky::factor(const SparseMatrix& matrix, double least_pivot) {
  find_patterns(matrix);
  choose_shares();
  Vector diagonal(order_.size());
  for (const auto& [row, column, value] : matrix.entries()) {
    if (row < column) continue;
    const auto [low, high] = std::minmax(order_[row], order_[column]);
    const Block& block = blocks_[block_of_[low]];
    Panel(&values_[block.offset], block.height(), block.width)(block.place_of(high),
                                                               low - block.first) = value;
    if (row == column) diagonal[low] = value;
  }
  Vector product;
  std::vector<int> places;
  for (const Block& block : blocks_) {
    Panel panel(&values_[block.offset], block.height(), block.width);
    Eigen::Ref<Eigen::MatrixXd> top = panel.topRows(block.width);
    if (Eigen::LLT<Eigen::Ref<Eigen::MatrixXd>>(top).info() != Eigen::Success) return false;
    for (int i = 0; i < block.width; ++i) {
      if (!(top(i, i) * top(i, i) > least_pivot * diagonal[block.first + i])) return false;
    }
    top.transpose().triangularView<Eigen::Upper>().solveInPlace<Eigen::OnTheRight>(
        panel.bottomRows(std::ssize(block.below)));
    update_later_blocks(block, product, places);
  }
  return true;
}

void Cholesky::update_later_blocks(const Block& block, Vector& product, std::vector<int>& places) {
  const Panel panel(&values_[block.offset], block.height(), block.width);
  const auto count = static_cast<int>(block.below.size());
  for (int from = 0, to = 0; from < count; from = to) {
    const Block& target = blocks_[block_of_[block.below[from]]];
    while (to < count && block.below[to] < target.first + target.width) ++to;
    places.clear();
    for (int i = from; i < to; ++i) places.push_back(block.below[i] - target.first);
    for (int i = to, place = 0; i < count; ++i) {
      while (target.below[place] != block.below[i]) ++place;
      places.push_back(target.width + place);
    }
    product.resize(std::max(product.size(), places.size() * (to - from)));
    Panel update(product.data(), count - from, to - from);
    update.noalias() = panel.bottomRows(count - from) *
                       panel.middleRows(block.width + from, to - from).transpose();
    Panel later(&values_[target.offset], target.height(), target.width);
    for (int column = 0; column < to - from; ++column) {
      for (int row = column; row < count - from; ++row) {
        later(places[row], places[column]) -= update(row, column);
      }
    }
  }
}

// A solve is bound by memory, so each pass reads L as one stream, which Eigen's products do not.
// Whole Lanes spill past a column's ends, where they meet only values that are spent or zero.
void Cholesky::pass_down(Share& share, std::span<double> y) {
  double* const work = share.work.data();
  for (const Block& block : share.blocks) {
    const int height = block.height();
    std::fill_n(std::copy_n(&y[block.first], block.width, work), block.below.size() + lanes, 0.0);
    const double* column = &values_[block.offset];
    for (int j = 0; j < block.width; ++j, column += height) {
      const double solved = y[block.first + j] = work[j] / column[j];
      for (int i = j - j % lanes; i < height; i += lanes) {
        __builtin_prefetch(column + i + look_ahead);
        Lanes::Map(work + i) -= solved * Lanes::Map(column + i);
      }
    }
    for (std::size_t i = 0; i < block.below.size(); ++i) y[block.below[i]] += work[block.width + i];
  }
}

void Cholesky::pass_up(Share& share, std::span<double> y) {
  double* const work = share.work.data();
  for (auto block = share.blocks.rbegin(); block != share.blocks.rend(); ++block) {
    const int height = block->height();
    double* next = std::fill_n(work, block->width, 0.0);
    for (const int row : block->below) *next++ = y[row];
    std::fill_n(next, lanes, 0.0);
    for (int j = block->width - 1; j >= 0; --j) {
      const double* column = &values_[block->offset + static_cast<std::size_t>(j) * height];
      Lanes sum = Lanes::Zero();
      for (int i = (height - 1) / lanes * lanes; i > j - lanes; i -= lanes) {
        __builtin_prefetch(column + i - look_ahead);
        sum += Lanes::Map(work + i).cwiseProduct(Lanes::Map(column + i));
      }
      work[j] = y[block->first + j] = (y[block->first + j] - sum.sum()) / column[j];
    }
  }
}

void Cholesky::solve_lower(std::span<const double> x, std::span<double> y) {
  for (std::size_t i = 0; i < order_.size(); ++i) y[order_[i]] = x[i];
  if (shares_[0].entries > 0) {
    // Both threads add to the trunk's rows, so the second has a vector of its own.
    second_y_.assign(y.size(), 0.0);
    for (const Block& block : shares_[1].blocks) {
      std::swap_ranges(&y[block.first], &y[block.first] + block.width, &second_y_[block.first]);
    }
    auto second = std::async(std::launch::async, [&] { pass_down(shares_[1], second_y_); });
    pass_down(shares_[0], y);
    second.get();
    add_scaled(1.0, second_y_, y);
  }
  pass_down(shares_[2], y);
}

void Cholesky::solve_upper(std::span<double> y, std::span<double> x) {
  pass_up(shares_[2], y);
  if (shares_[0].entries > 0) {
    auto second = std::async(std::launch::async, [&] { pass_up(shares_[1], y); });
    pass_up(shares_[0], y);
    second.get();
  }
  for (std::size_t i = 0; i < order_.size(); ++i) x[i] = y[order_[i]];
}

}  // namespace seam
