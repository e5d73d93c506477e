#pragma once

#include <span>
#include <string>
#include <vector>

#include "coordinator/observer.hpp"
#include "coordinator/structure.hpp"

namespace seam {

/// The columns of response.csv or of static.csv: their names, and their values at a step.
class Columns {
 public:
  /// Throws Error (input) if two would have the same name.
  Columns(const Structure& structure, Stage stage);

  const std::vector<std::string>& names() const { return names_; }
  std::vector<std::string> take_names() && { return std::move(names_); }
  /// How many at the front say when, and not what: the time, or the stage and the step.
  std::size_t leading() const { return stage_ == Stage::dynamics ? 1 : 2; }
  /// Whether the step is of this kind of stage.
  bool covers(const Step& step) const { return step.is_dynamic() == (stage_ == Stage::dynamics); }
  void fill(const Step& step, std::span<double> row) const;

  /// The leading columns, and those that match a pattern, in which * stands for any text. All of
  /// them if there are no patterns. Throws Error (input) for a pattern that matches none.
  std::vector<std::size_t> choose(const std::vector<Field>& patterns) const;

 private:
  void name_motion(const Experiment& experiment);
  void name_reactions(const Experiment& experiment);
  void name_substructures(const Layout& layout, const Assembly& assembly);

  Stage stage_;
  std::vector<std::string> names_;
  std::vector<std::size_t> ground_axes_;
  std::vector<int> reaction_dofs_;
  std::vector<std::size_t> measuring_;  // The members that measure their motion.
};

}  // namespace seam
