#pragma once

#include <array>
#include <deque>
#include <map>
#include <optional>
#include <unordered_map>

#include "console/report/run_files.hpp"
#include "core/dof.hpp"

namespace seam::report {

/// A column of a run's table, or one of the run that the table leaves out.
struct Channel {
  std::string_view header;
  double peak = 0.0;
  std::optional<std::size_t> place;  ///< In the table.
  /// Of a motion or a force at a point, such as "roof_ux".
  std::string_view label;
  Dof dof = Dof::ux;
  bool is_signal = true;  ///< It is an input or an output of a substructure.
};

using Channels = std::vector<const Channel*>;

/// A run's columns, sorted by what their names say that they hold.
class ChannelIndex {
 public:
  /// All three must outlive this.
  ChannelIndex(const RunFiles& run, const std::vector<std::string>& headers,
               const std::vector<ColumnPeak>& peaks);
  ChannelIndex(const ChannelIndex&) = delete;
  ChannelIndex& operator=(const ChannelIndex&) = delete;

  /// Null if there is none.
  const Channel* find(std::string_view header) const;
  /// Null unless the table has it.
  const Channel* written(std::string_view header) const;
  /// The header of the displacement (0), velocity (1) or acceleration (2) at a channel's DOF.
  static std::string motion_at(const Channel& channel, std::size_t derivative);

  /// A specimen's DOF.
  struct Tracked {
    std::string_view name;
    const Channel* commanded;
    const Channel* measured;
  };

  std::deque<Channel> all;
  std::array<Channels, 2> displacements;  ///< Translations, and rotations.
  Channels accelerations;                 ///< Of translations.
  Channels imposing;
  std::map<std::string_view, Channels> forces;  ///< By substructure.
  std::vector<Tracked> tracked;

 private:
  Channel& enter(std::string_view header);
  void sort_motion(Channel& channel);
  void sort_force(Channel& channel);
  void sort_tracking(Channel& commanded);

  std::unordered_map<std::string_view, Channel*> by_header_;
};

}  // namespace seam::report
