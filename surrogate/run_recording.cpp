#include <algorithm>
#include <cmath>

#include <spdlog/spdlog.h>

#include "core/dynamics/vectors.hpp"
#include "core/error.hpp"
#include "core/names.hpp"
#include "proto/journal_reader.hpp"
#include "surrogate/masses.hpp"
#include "surrogate/recording_readers.hpp"

namespace seam {
namespace {

std::size_t choose_substructure(const std::filesystem::path& folder, const JournalHeader& header,
                                const std::optional<std::string>& name) {
  const auto& entries = header.substructures;
  const std::vector<std::string> names = names_of(entries);
  if (name) {
    if (const auto found = find_name(names, *name)) return *found;
    throw Error(ErrorKind::input, "The run {} has no substructure '{}'. {}", folder.string(), *name,
                suggest_name(names, *name));
  }
  if (std::ranges::count(entries, true, &JournalHeader::Entry::specimen) == 1)
    return std::ranges::find(entries, true, &JournalHeader::Entry::specimen) - entries.begin();
  if (entries.size() == 1) return 0;
  throw Error(ErrorKind::input,
              "The run {} does not mark one specimen. Choose with --substructure, from: {}.",
              folder.string(), list_names(names));
}

ModelLayout layout_of(const Description& description, bool base_motion) {
  ModelLayout layout{.points = description.points, .base_motion = base_motion};
  const bool is_single = dofs_of(description.points).size() == 1;
  for (const Point& point : description.points) {
    for (const Dof dof : point.dofs) {
      const std::string prefix = is_single ? "" : point.name + "_" + name_of(dof) + "_";
      const bool turns = is_rotation(dof);
      add_axis(turns ? dimension::angle : dimension::length, layout.channels);
      if (layout.base_motion) {
        layout.channels.back().name = prefix + "base_acceleration";
      } else {
        layout.channels[Shape::displacement(layout.axes)].name = prefix + "displacement";
        layout.channels[Shape::velocity(layout.axes)].name = prefix + "velocity";
      }
      layout.outputs.push_back({prefix + (turns ? "moment" : "force"),
                                si_unit(turns ? dimension::moment : dimension::force)});
      ++layout.axes;
    }
  }
  layout.channels.insert(layout.channels.end(), description.inputs.begin(),
                         description.inputs.end());
  return layout;
}

/// The greatest share of a force, in RMS, that the inertia of the substructure's own mass may have.
double inertia_share(const Recording& recording, const Vector3& own_mass) {
  const ModelLayout& layout = recording.layout;
  const std::vector<Dof> dofs = dofs_of(layout.points);
  double share = 0.0;
  for (std::size_t axis = 0; axis < dofs.size(); ++axis) {
    if (is_rotation(dofs[axis])) continue;
    double accelerations = 0.0;
    double forces = 0.0;
    for (std::size_t row = 0; row < recording.rows(); ++row) {
      const double* reading = &recording.readings[row * layout.reading_size()];
      const double ground = reading[layout.ground(axis)];
      accelerations +=
          std::max(std::pow(reading[Shape::acceleration(axis)] + ground, 2), ground * ground);
      forces += std::pow(recording.outputs[row * dofs.size() + axis], 2);
    }
    if (forces > 0.0)
      share = std::max(share, own_mass[axis_of(dofs[axis])] * std::sqrt(accelerations / forces));
  }
  return share;
}

/// A model of deformation does not feel the ground. Nor can a run tell a specimen's mass from its
/// stiffness: in a simple host, its force is in proportion to its acceleration.
void check_own_mass(const Recording& recording, const Description& description, bool is_told) {
  constexpr double negligible = 0.02;
  const double mass = largest_magnitude(description.own_mass);
  const double share = inertia_share(recording, description.own_mass);
  if (mass > 0.0 ? share <= negligible : is_told) {
    spdlog::warn("{}: the model leaves out the specimen's own mass{}.", recording.source,
                 mass > 0.0
                     ? fmt::format(" of {:.4g} kg, whose inertia is up to {:.2g}% of its force",
                                   mass, 100.0 * share)
                     : "");
    return;
  }
  throw Error(
      ErrorKind::input,
      "{}: the specimen resists deformation, and also has {}. A model takes either a deformation "
      "or the motion of a base, and would lose the one or the other. Move that mass from the "
      "specimen to the experiment's points (mass = ...), run again, and train on that run.{}",
      recording.source,
      mass > 0.0 ? fmt::format("{:.4g} kg of its own, whose inertia is up to {:.0f}% of its force",
                               mass, 100.0 * share)
                 : "an undeclared mass that the ground shakes",
      mass > 0.0 ? "" : " If the mass is slight, give --motion deformation.");
}

/// A substructure may need the ground's motion because it rides on its points, as a tank does, or
/// only because it has some mass, as a column may.
bool is_base_motion(const Recording& recording, const Description& description,
                    std::optional<bool> told) {
  const bool may_ride = description.needs_ground_motion && recording.step > 0.0;
  const bool rides = may_ride && !resists_deformation(recording);
  if (told && *told != rides) {
    throw Error(ErrorKind::input,
                "{}: --motion is {}, but the specimen's force follows {}. Leave --motion out.",
                recording.source, *told ? "base" : "deformation",
                rides ? "the absolute motion of its base" : "its deformation");
  }
  if (may_ride && !rides) check_own_mass(recording, description, told.has_value());
  return rides;
}

}  // namespace

Recording read_run_recording(const std::filesystem::path& folder, const DataOptions& options,
                             const ModelLayout* wanted) {
  JournalReader journal(folder);
  const std::size_t index = choose_substructure(folder, journal.header(), options.substructure);
  const Description& description = journal.header().substructures[index].description;
  const std::vector<Dof> dofs = dofs_of(description.points);
  Recording recording{folder.string(), layout_of(description, true), journal.header().step};
  bool has_rates = false;
  Vector reading(recording.layout.reading_size());
  while (const JournalStep* step = journal.next()) {
    if (recording.step > 0.0 && step->stage != 0) continue;
    const auto& [command, answer, committed] = step->exchanges[index];
    const Motion& motion = description.measures_motion ? answer.measured : command.motion;
    has_rates = has_rates || largest_magnitude(motion.velocity) > 0.0;
    fill_reading(dofs, motion, command.ground_acceleration, command.inputs, reading);
    recording.readings.insert(recording.readings.end(), reading.begin(), reading.end());
    recording.outputs.insert(recording.outputs.end(), answer.force.begin(), answer.force.end());
  }
  if (recording.rows() == 0) return recording;
  // One weak run among several may show too little to be judged by itself.
  const bool follows = wanted != nullptr && wanted->base_motion &&
                       description.needs_ground_motion && options.base_motion.value_or(true);
  const bool base_motion = follows || is_base_motion(recording, description, options.base_motion);
  recording.layout = layout_of(description, base_motion);
  // A slow test measures its specimen at a standstill, so the analysis's time is not its own.
  recording.layout.has_time = (has_rates || base_motion) && recording.step > 0.0;
  return recording;
}

}  // namespace seam
