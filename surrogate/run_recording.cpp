#include <algorithm>

#include "core/error.hpp"
#include "core/names.hpp"
#include "core/signals/error_measures.hpp"
#include "proto/journal_reader.hpp"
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

ModelLayout layout_of(const Description& description) {
  ModelLayout layout{.points = description.points, .base_motion = description.needs_ground_motion};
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

}  // namespace

Recording read_run_recording(const std::filesystem::path& folder, const DataOptions& options) {
  JournalReader journal(folder);
  const std::size_t index = choose_substructure(folder, journal.header(), options.substructure);
  const Description& description = journal.header().substructures[index].description;
  const std::vector<Dof> dofs = dofs_of(description.points);
  Recording recording{folder.string(), layout_of(description), journal.header().step};
  bool has_rates = description.needs_ground_motion;
  Vector reading(recording.layout.reading_size());
  while (const JournalStep* step = journal.next()) {
    if (recording.step > 0.0 && step->stage != 0) continue;
    const auto& [command, answer, committed] = step->exchanges[index];
    const Motion& motion = description.measures_motion ? answer.measured : command.motion;
    has_rates = has_rates || peak_of(motion.velocity) > 0.0;
    fill_reading(dofs, motion, command.ground_acceleration, command.inputs, reading);
    recording.readings.insert(recording.readings.end(), reading.begin(), reading.end());
    recording.outputs.insert(recording.outputs.end(), answer.force.begin(), answer.force.end());
  }
  // A slow test measures its specimen at a standstill, so the analysis's time is not its own.
  recording.layout.has_time = has_rates && recording.step > 0.0;
  return recording;
}

}  // namespace seam
