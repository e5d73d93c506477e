#include "coordinator/earlier_run.hpp"

#include <spdlog/spdlog.h>

#include "core/dynamics/vectors.hpp"
#include "core/files/durable.hpp"
#include "core/names.hpp"
#include "core/retrace.hpp"
#include "proto/journal_reader.hpp"

namespace seam {
namespace {

namespace fs = std::filesystem;

fs::path inherited_folder(const fs::path& run_folder, std::size_t index) {
  return run_folder / "inputs" / fmt::format("earlier{}", index + 1);
}

std::size_t find_entry(const JournalHeader& header, const Part& part) {
  const std::vector<std::string> names = names_of(header.substructures);
  const std::optional<std::size_t> index = find_name(names, part.name);
  if (!index) {
    throw Error(ErrorKind::input, "The earlier run had no substructure '{}'. {}", part.name,
                suggest_name(names, part.name));
  }
  const Description& then = header.substructures[*index].description;
  const Description& now = part.substructure->describe();
  if (dofs_of(then.points).size() != dofs_of(now.points).size() ||
      (now.needs_ground_motion && !then.needs_ground_motion)) {
    throw Error(
        ErrorKind::input,
        "Substructure '{}' cannot be taken through the earlier run's history: its node has other "
        "DOFs than that one had, or a mass of its own that that one had not.",
        part.name);
  }
  return *index;
}

/// One substructure's commands, from another's: a replacement may have other inputs.
struct Replayed {
  const Part& part;
  std::size_t entry;
  std::vector<std::optional<std::size_t>> input_sources;
  Vector present_inputs;
  std::vector<Command> commands;

  void take_through(std::span<const JournalStep> rows) {
    commands.resize(rows.size());
    std::vector<PastStep> steps;
    for (const JournalStep& row : rows) {
      const Exchange& recorded = row.exchanges[entry];
      Command& command = commands[steps.size()] = recorded.command;
      command.inputs = present_inputs;
      for (std::size_t i = 0; i < input_sources.size(); ++i) {
        if (input_sources[i]) command.inputs[i] = recorded.command.inputs[*input_sources[i]];
      }
      steps.push_back({&command, &recorded.committed});
    }
    on_behalf_of(part.name,
                 [&] { retrace(*part.substructure, steps, [](std::size_t, const Answer&) {}); });
  }
};

}  // namespace

std::vector<fs::path> EarlierRun::handed_down_to(const fs::path& folder) {
  std::vector<fs::path> folders = {inherited_folder(folder, 0)};
  while (fs::exists(inherited_folder(folder, folders.size())))
    folders.push_back(inherited_folder(folder, folders.size()));
  return folders;
}

std::vector<fs::path> EarlierRun::ending_with(const fs::path& folder) {
  std::vector<fs::path> folders;
  if (fs::exists(inherited_folder(folder, 0))) folders = handed_down_to(folder);
  folders.push_back(folder);
  return folders;
}

EarlierRun::EarlierRun(std::vector<fs::path> journal_folders, Structure& structure,
                       const Request& request)
    : journal_folders_(std::move(journal_folders)),
      structure_(structure),
      state_(read_final_state(journal_folders_.back(), structure.experiment().layout)) {
  const fs::path& folder = journal_folders_.back();
  if (state_.was_rehearsal && !request.rehearse) {
    throw Error(ErrorKind::input, "{} was a rehearsal, which left the specimen untouched.",
                folder.string());
  }
  JournalReader journal(folder);
  const Analysis& analysis = structure.experiment().analysis;
  if (!analysis.is_dynamic() ||
      (journal.header().step != 0.0 && journal.header().step != analysis.step)) {
    throw Error(ErrorKind::input,
                "A run after {} needs a dynamic stage with the same step, {:g} s.", folder.string(),
                journal.header().step);
  }
  std::vector<Exchange> last;
  peak_forces_.resize(journal.header().substructures.size());
  while (const JournalStep* step = journal.next()) {
    last = step->exchanges;
    for (std::size_t i = 0; i < last.size(); ++i)
      peak_forces_[i] = std::max(peak_forces_[i], largest_magnitude(last[i].answer.force));
  }
  if (last.empty()) throw Error(ErrorKind::input, "The run in {} took no step.", folder.string());
  for (std::size_t i = 0; i < structure.assembly().members().size(); ++i)
    join(i, journal.header(), last, request);
}

void EarlierRun::join(std::size_t index, const JournalHeader& header,
                      const std::vector<Exchange>& last, const Request& request) {
  const Assembly::Member& member = structure_.assembly().members()[index];
  Part& part = structure_.assembly().part(index);
  const SubstructureEntry& listed = structure_.experiment().substructures[index];
  const std::size_t entry = find_entry(header, part);
  const JournalHeader::Entry& then = header.substructures[entry];

  Vector gap = last[entry].committed.displacement;
  const double size = largest_magnitude(gap);
  member.from_structure.add_product(state_.displacement, gap, -1.0);
  if (largest_magnitude(gap) > 1e-9 * size) {
    listed.table.fail(
        fmt::format("substructure '{}' is not where the earlier run's journal ends. Keep its "
                    "points, transform and scales as they were then.",
                    part.name));
  }

  const Description& node = part.substructure->describe();
  refuse_hidden_specimen(part.name, node, find_name(request.models, part.name).has_value());
  const bool is_new_simulation = node.is_simulated && !listed.node.location.file.empty();
  if (!node.is_hardware || request.rehearse || is_new_simulation) return replayed_.push_back(index);
  if (!then.description.is_hardware) {
    listed.table.fail(
        fmt::format("substructure '{}' is a specimen now, but was not in the earlier run, and so "
                    "has not been through it.",
                    part.name));
  }
  specimens_.push_back({index, last[entry].answer.force, peak_forces_[entry]});
  part.present_displacement = last[entry].command.motion.displacement;
  if (!part.always_probe) return;
  if (then.probed_stiffness.rows() == 0) {
    listed.table.at("stiffness")
        .reject("the matrix, since a probe would take a displaced specimen back to zero");
  }
  part.probed = then.probed_stiffness;
}

void EarlierRun::replay(const fs::path& folder) const {
  JournalReader journal(folder);
  std::vector<Replayed> parts;
  Vector inputs;
  structure_.inputs().fill(0.0, {}, inputs);
  for (const std::size_t index : replayed_) {
    const Assembly::Member& member = structure_.assembly().members()[index];
    Replayed& added =
        parts.emplace_back(Replayed{member.part, find_entry(journal.header(), member.part)});
    const std::vector<std::string> recorded =
        names_of(journal.header().substructures[added.entry].description.inputs);
    for (const Signal& input : member.part.substructure->describe().inputs) {
      added.input_sources.push_back(find_name(recorded, input.name));
    }
    const double* first = inputs.data() + member.first_input;
    added.present_inputs.assign(first, first + added.input_sources.size());
  }
  for (auto rows = journal.next_batch(); !rows.empty(); rows = journal.next_batch()) {
    for (Replayed& replayed : parts) replayed.take_through(rows);
  }
}

void EarlierRun::replay() const {
  spdlog::info("Taking {} substructure(s) through the history of {}.", replayed_.size(),
               journal_folders_.back().string());
  for (const fs::path& folder : journal_folders_) replay(folder);
}

void EarlierRun::observe(const Step& step) {
  if (step.number > 0) return;
  for (Specimen& specimen : specimens_) {
    const Assembly::Member& member = step.assembly.members()[specimen.member];
    add_scaled(-1.0, member.answer->force, specimen.last_force);
    const double change = largest_magnitude(specimen.last_force);
    if (change <= 0.05 * specimen.peak_force) continue;
    warnings_.push_back(
        fmt::format("The force of specimen '{}' has changed by {:.4g} N since the earlier run: it "
                    "was moved, or tared anew.",
                    member.part.name, change));
    spdlog::warn("{}", warnings_.back());
  }
}

void EarlierRun::hand_down(const fs::path& run_folder) const {
  for (std::size_t i = 0; i < journal_folders_.size(); ++i) {
    const fs::path heir = inherited_folder(run_folder, i);
    const auto copy = [&](std::string_view name) {
      fs::copy_file(journal_folders_[i] / name, heir / name);
      sync_to_disk(heir / name);
    };
    fs::create_directories(heir);
    copy(journal_file_name);
    if (i + 1 == journal_folders_.size()) copy(final_state_file_name);
    sync_to_disk(heir);
  }
  sync_to_disk(run_folder / "inputs");
}

}  // namespace seam
