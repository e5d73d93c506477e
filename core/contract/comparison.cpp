#include "core/contract/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/core.h>

#include "core/dynamics/vectors.hpp"
#include "core/names.hpp"

namespace seam::contract {
namespace {

/// In SI units. A column that never exceeds this holds only rounding.
constexpr double negligible = 1e-9;

std::vector<std::string> dof_labels(const Description& description, std::string_view prefix) {
  std::vector<std::string> labels;
  for (const Point& point : description.points) {
    for (const Dof dof : point.dofs)
      labels.push_back(fmt::format("{}{} {}", prefix, point.name, name_of(dof)));
  }
  return labels;
}

double share_of(double difference, double size) {
  return std::isfinite(difference) ? std::abs(difference) / std::max(size, negligible) : HUGE_VAL;
}

/// `least_share` is the part of the greatest peak that any column's peak counts as at least.
Difference compare_columns(const std::vector<std::string>& names, double step, const Vector& found,
                           const Vector& stepped, double least_share) {
  if (found.size() != stepped.size())
    return {HUGE_VAL, fmt::format("it gave {} values for {}", found.size(), stepped.size())};
  const Vector peaks = column_peaks(stepped, names.size());
  const double least = least_share * largest_magnitude(peaks);
  Difference worst;
  for (std::size_t i = 0; i < found.size(); ++i) {
    const std::size_t row = i / names.size();
    const std::size_t column = i % names.size();
    const double share = share_of(found[i] - stepped[i], std::max(peaks[column], least));
    if (share <= worst.share) continue;
    worst = {share,
             fmt::format("at t = {:g} s {} is {:.7g}, and {:.7g} in plain stepping",
                         static_cast<double>(row) * step, names[column], found[i], stepped[i])};
  }
  return worst;
}

double entry_of(const SparseMatrix& matrix, int row, int column) {
  const SparseMatrix entry = matrix.block(std::array{row}, std::array{column});
  return entry.is_zero() ? 0.0 : entry.entries().front().value;
}

}  // namespace

Vector column_peaks(const Vector& rows, std::size_t width) {
  Vector peaks(width);
  for (std::size_t i = 0; i < rows.size(); ++i)
    peaks[i % width] = std::max(peaks[i % width], std::abs(rows[i]));
  return peaks;
}

Difference compare_answers(const Description& description, double step, const Played& found,
                           const Played& stepped) {
  // A force that should be zero holds the rounding of the others.
  const Difference forces = compare_columns(dof_labels(description, "the force at "), step,
                                            found.force, stepped.force, 1e-6);
  const Difference outputs =
      compare_columns(names_of(description.outputs), step, found.outputs, stepped.outputs, 0.0);
  return forces.share >= outputs.share ? forces : outputs;
}

SparseMatrix nearest_between(const SparseMatrix& target, const SparseMatrix& one,
                             const SparseMatrix& other) {
  std::map<std::pair<int, int>, std::array<double, 3>> places;
  const std::array matrices = {&target, &one, &other};
  for (std::size_t i = 0; i < matrices.size(); ++i) {
    for (const auto& [row, column, value] : matrices[i]->entries())
      places[{row, column}][i] = value;
  }
  std::vector<SparseMatrix::Entry> entries;
  for (auto& [place, values] : places) {
    std::ranges::sort(values);
    entries.push_back({place.first, place.second, values[1]});
  }
  return {target.rows(), target.columns(), std::move(entries)};
}

Difference compare_stiffness(const Description& description, const SparseMatrix& declared,
                             const SparseMatrix& probed, const Vector& least) {
  Vector sizes = least;
  for (const Vector& diagonal : {declared.diagonal(), probed.diagonal()}) {
    for (std::size_t i = 0; i < sizes.size(); ++i)
      sizes[i] = std::max(sizes[i], std::abs(diagonal[i]));
  }
  const auto share_at = [&](const SparseMatrix::Entry& entry) {
    return share_of(entry.value, std::sqrt(sizes[entry.row] * sizes[entry.column]));
  };
  const SparseMatrix excess = declared + -1.0 * probed;
  if (excess.is_zero()) return {};
  const SparseMatrix::Entry worst = std::ranges::max(excess.entries(), {}, share_at);
  const std::vector<std::string> labels = dof_labels(description, "");
  return {share_at(worst),
          fmt::format("at ({}, {}) it declares {:.7g}, and probing finds {:.7g}", labels[worst.row],
                      labels[worst.column], entry_of(declared, worst.row, worst.column),
                      entry_of(probed, worst.row, worst.column))};
}

}  // namespace seam::contract
