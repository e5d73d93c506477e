#pragma once

#include "surrogate/dense.hpp"
#include "surrogate/features.hpp"
#include "surrogate/lssvm/route.hpp"

namespace seam::lssvm {

/// Features and targets at some rows of a training set, in their order of time.
struct Rows {
  Dense features;  ///< A column for each feature.
  Vector targets;
  Vector weights;  ///< Their squares sum to 1, in equal shares for the sequences.

  std::size_t size() const { return targets.size(); }
};

struct SplitRows {
  Rows fitted;
  Rows held_out;
};

/// With `none`, every row is fitted.
enum class Split { as_marked, none };

/// A search works out its features hundreds of times, and so takes only `excerpts` of long data.
enum class Reach { whole, excerpts };

/// Picks rows evenly from every sequence, so that memory stays bounded however long they
/// are, and works out features there. Targets are one output's, with mean 0 and spread 1.
class RowSampler {
 public:
  /// Features are stepped at the longest multiple of a sequence's step within `longest_step`.
  RowSampler(const TrainingSet& set, std::size_t output, std::size_t most_rows, double longest_step,
             Split split = Split::as_marked, Reach reach = Reach::whole);

  SplitRows sample(std::span<const Feature> features) const;
  /// Gives each feature mean 0 and spread 1, and drops those that never change.
  void standardise(std::vector<Feature>& features) const;
  /// Makes weights that were fitted to the targets give the output itself. The bias comes first.
  void restore_units(Vector& weights) const;

 private:
  struct Pick {
    std::size_t step;
    Rows SplitRows::*part;
    std::size_t place;
  };
  /// The way through one sequence, in steps of `stride` rows.
  struct Walk {
    std::size_t stride;
    Route route;
    std::vector<Pick> picks;
  };

  void pick_rows(const Sequence& sequence, std::size_t output, std::size_t most_rows, Walk& walk);
  void fill_columns(std::span<const Feature> features, std::size_t first_column,
                    SplitRows& rows) const;

  const TrainingSet& set_;
  Split split_;
  std::vector<Walk> walks_;
  SplitRows rows_;
  double mean_ = 0.0;
  double spread_ = 1.0;
};

}  // namespace seam::lssvm
