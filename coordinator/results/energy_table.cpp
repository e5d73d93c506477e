#include "coordinator/results/energy_table.hpp"

namespace seam {
namespace {

constexpr std::int64_t most_intervals = 2000;

std::vector<std::string> headers_of(const Assembly& assembly) {
  std::vector<std::string> headers = {"time_s", "input_J", "kinetic_J", "damping_J"};
  for (const Assembly::Member& member : assembly.members())
    headers.push_back(member.part.name + "_work_J");
  headers.emplace_back("error_J");
  return headers;
}

}  // namespace

EnergyTable::EnergyTable(const std::filesystem::path& folder, const Assembly& assembly,
                         const EnergyBalance& energy)
    : energy_(energy),
      table_(folder / "energy.csv", headers_of(assembly)),
      writer_(
          headers_of(assembly).size(),
          [this](std::span<const double> rows) { table_.write_rows(rows); },
          /*most_rows=*/most_intervals + 2) {}

void EnergyTable::observe(const Step& step) {
  if (!step.is_dynamic()) return;
  unwritten_time_ = step.loading.command.time;
  if (step.number < next_step_) return;
  next_step_ += 1 + (step.last - 1) / most_intervals;
  add_row();
}

void EnergyTable::add_row() {
  if (!unwritten_time_) return;
  const Energies now = energy_.energies();
  double* cell = writer_.next_row();
  for (const double value : {*unwritten_time_, now.initial + now.input, now.kinetic, now.damping})
    *cell++ = value;
  for (const auto& [name, work] : now.substructures) *cell++ = work;
  *cell = now.error;
  writer_.publish();
  unwritten_time_.reset();
}

void EnergyTable::finish() {
  add_row();
  writer_.finish();
}

}  // namespace seam
