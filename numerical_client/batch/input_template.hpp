#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/batch_solver.hpp"
#include "numerical_client/batch/interface.hpp"

namespace seam {

/// A solver's input file with gaps in double braces. A gap holds one of `step`, `steps`, `rows` and
/// `duration`, or a list of histories, which becomes a line of values for each time:
///
///   {{time, force roof ux, ground_acceleration ux}}
///
/// No number is longer than 20 characters, which is all that CalculiX reads of a field.
class InputTemplate {
 public:
  /// What a gap can ask for. Those from `time` on are histories.
  enum class Quantity {
    step,
    steps,
    rows,
    duration,
    time,
    force,
    ground_acceleration,
    ground_velocity,
    ground_displacement
  };
  struct Item {
    Quantity quantity;
    std::size_t index = 0;  ///< The interface DOF of a force, or the axis of the ground.
    double unit = 1.0;      ///< In SI.
  };

  /// Throws Error (input), with the line of a gap that it does not understand.
  InputTemplate(const std::filesystem::path& file, const BatchInterface& interface);

  bool applies_force(std::size_t dof) const;
  bool moves_ground(std::size_t axis) const;

  /// Writes a new file. Throws Error (system).
  void fill(const std::filesystem::path& file, const LoadHistory& history,
            const GroundHistory& ground) const;

 private:
  /// Text, and the gap after it.
  struct Piece {
    std::string text;
    std::vector<Item> gap;
  };

  template <typename Predicate>
  bool has_item(Predicate predicate) const;

  std::size_t dofs_;
  std::vector<Piece> pieces_;
};

}  // namespace seam
