#include "coordinator/iteration/pass_store.hpp"

#include <fmt/core.h>

#include "coordinator/experiment.hpp"
#include "coordinator/iteration/row_file.hpp"

namespace seam {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t histories_per_trace = 5;

std::array<Vector*, histories_per_trace> histories_of(Trace& trace) {
  auto& [u, v, a] = trace.motion;
  return {&trace.applied, &u, &v, &a, &trace.answered};
}

}  // namespace

PassStore::PassStore(fs::path folder, Sizes sizes) : folder_(std::move(folder)), sizes_(sizes) {
  for (std::size_t pass = 0; pass <= IterationChoice::most_runs_limit; ++pass) {
    if (fs::exists(file(pass))) read(pass);
  }
}

fs::path PassStore::file(std::size_t pass) const {
  return folder_ / fmt::format("pass-{}.bin", pass);
}

fs::path PassStore::solution(std::size_t pass) const {
  return folder_ / fmt::format("solution-{}.bin", pass);
}

std::size_t PassStore::width(std::size_t pass) const {
  return pass + sizes_.state + histories_per_trace * sizes_.dofs * sizes_.steps;
}

void PassStore::read(std::size_t pass) {
  RowReader reader(file(pass), 1, width(pass));
  residuals_.resize(pass);
  state_.resize(sizes_.state);
  reader.read(residuals_);
  reader.read(state_);
  if (passes_.size() == sizes_.kept) passes_.pop_front();
  for (Trace& trace : passes_.emplace_back(sizes_.dofs)) {
    for (Vector* history : histories_of(trace)) {
      history->resize(sizes_.steps);
      reader.read(*history);
    }
  }
}

void PassStore::add(Pass pass, std::optional<double> residual, Vector state) {
  if (residual) residuals_.push_back(*residual);
  state_ = std::move(state);
  const std::size_t number = residuals_.size();
  RowWriter writer(file(number), 1, width(number));
  writer.write(residuals_);
  writer.write(state_);
  for (Trace& trace : pass) {
    for (const Vector* history : histories_of(trace)) writer.write(*history);
  }
  writer.finish();
  if (passes_.size() == sizes_.kept) passes_.pop_front();
  passes_.push_back(std::move(pass));
  if (number > 0) fs::remove(solution(number - 1));
  if (number >= sizes_.kept) fs::remove(file(number - sizes_.kept));
}

}  // namespace seam
