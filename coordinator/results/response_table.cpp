#include "coordinator/results/response_table.hpp"

namespace seam {
namespace {

TableWriter open_table(const std::filesystem::path& file, const std::vector<std::string>& names,
                       const std::vector<std::size_t>& chosen) {
  if (chosen.size() == names.size()) return {file, names};
  std::vector<std::string> headers;
  for (const std::size_t index : chosen) headers.push_back(names[index]);
  return {file, headers};
}

}  // namespace

ResponseTable::ResponseTable(const std::filesystem::path& folder, const Structure& structure,
                             Stage stage, const OutputChoice& choice)
    : envelope_(structure, stage),
      chosen_(envelope_.columns().choose(choice.columns)),
      every_(choice.every),
      table_(open_table(folder / (stage == Stage::dynamics ? "response.csv" : "static.csv"),
                        envelope_.columns().names(), chosen_)),
      writer_(chosen_.size(), [this](std::span<const double> rows) { table_.write_rows(rows); }) {}

void ResponseTable::observe(const Step& step) {
  envelope_.observe(step);
  if (!envelope_.columns().covers(step) || step.number % every_ != 0) return;
  double* cell = writer_.next_row();
  for (const std::size_t index : chosen_) *cell++ = envelope_.row()[index];
  writer_.publish();
}

}  // namespace seam
