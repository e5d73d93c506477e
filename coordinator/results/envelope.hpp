#pragma once

#include <vector>

#include "coordinator/results/columns.hpp"
#include "coordinator/results/summary.hpp"

namespace seam {

/// Follows the columns of one kind of stage, and keeps the peak of each.
class Envelope final : public Observer {
 public:
  /// Throws as Columns does.
  Envelope(const Structure& structure, Stage stage);

  void observe(const Step& step) override;

  const Columns& columns() const { return columns_; }
  /// The values at the last step seen.
  const Vector& row() const { return row_; }
  /// Of all but the leading columns. They take the names with them, of which there may be millions.
  std::vector<Peak> peaks() &&;

 private:
  Columns columns_;
  Vector row_;
  Vector values_;
  Vector times_;
};

}  // namespace seam
