#include "coordinator/results/response_table.hpp"

#include <cmath>

namespace seam {
namespace {

std::vector<std::string> pick(const std::vector<std::string>& names,
                              const std::vector<std::size_t>& chosen) {
  std::vector<std::string> picked;
  for (const std::size_t index : chosen) picked.push_back(names[index]);
  return picked;
}

}  // namespace

ResponseTable::ResponseTable(const std::filesystem::path& folder, const Structure& structure,
                             Stage stage, const OutputChoice& choice)
    : is_dynamic_(stage == Stage::dynamics),
      columns_(structure, stage),
      chosen_(columns_.choose(choice.columns)),
      every_(choice.every),
      row_(columns_.names().size()),
      peak_values_(row_.size()),
      peak_times_(row_.size()),
      table_(folder / (is_dynamic_ ? "response.csv" : "static.csv"),
             pick(columns_.names(), chosen_)),
      writer_(chosen_.size(), [this](std::span<const double> rows) { table_.write_rows(rows); }) {}

void ResponseTable::observe(const Step& step) {
  if (step.is_dynamic() != is_dynamic_) return;
  columns_.fill(step, row_);
  for (std::size_t i = 0; i < row_.size(); ++i) {
    if (std::abs(row_[i]) <= std::abs(peak_values_[i])) continue;
    peak_values_[i] = row_[i];
    peak_times_[i] = step.loading.command.time;
  }
  if (step.number % every_ != 0) return;
  double* cell = writer_.next_row();
  for (const std::size_t index : chosen_) *cell++ = row_[index];
  writer_.publish();
}

std::vector<Peak> ResponseTable::peaks() const {
  std::vector<Peak> peaks;
  for (std::size_t i = columns_.leading(); i < row_.size(); ++i) {
    peaks.push_back({columns_.names()[i], peak_values_[i], peak_times_[i]});
  }
  return peaks;
}

}  // namespace seam
