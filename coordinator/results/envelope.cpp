#include "coordinator/results/envelope.hpp"

#include <cmath>

namespace seam {

Envelope::Envelope(const Structure& structure, Stage stage)
    : columns_(structure, stage), row_(columns_.names().size()), values_(row_), times_(row_) {}

void Envelope::observe(const Step& step) {
  if (!columns_.covers(step)) return;
  columns_.fill(step, row_);
  const double time = step.loading.command.time;
  // With no branch, so that it takes vector instructions.
  for (std::size_t i = 0; i < row_.size(); ++i) {
    const double value = row_[i];
    const double peak = values_[i];
    const double peak_time = times_[i];
    const bool stands = std::abs(value) <= std::abs(peak);
    values_[i] = stands ? peak : value;
    times_[i] = stands ? peak_time : time;
  }
}

std::vector<Peak> Envelope::peaks() && {
  const std::size_t first = columns_.leading();
  std::vector<std::string> names = std::move(columns_).take_names();
  std::vector<Peak> peaks;
  peaks.reserve(names.size());
  for (std::size_t i = first; i < names.size(); ++i)
    peaks.push_back({std::move(names[i]), values_[i], times_[i]});
  return peaks;
}

}  // namespace seam
