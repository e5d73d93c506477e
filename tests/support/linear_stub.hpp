#pragma once

#include <functional>
#include <memory>

#include "core/substructure.hpp"

namespace seam::testing {

/// A dense matrix from its rows.
inline SparseMatrix matrix(const std::vector<Vector>& rows) {
  std::vector<SparseMatrix::Entry> entries;
  for (int i = 0; i < std::ssize(rows); ++i) {
    for (int j = 0; j < std::ssize(rows[i]); ++j) entries.push_back({i, j, rows[i][j]});
  }
  return {rows.size(), rows.front().size(), entries};
}

/// Points p0, p1, ... with ux alone.
inline Description chain_of(std::size_t points) {
  Description description{.kind = "stub", .can_revert = true, .can_reset = true};
  for (std::size_t i = 0; i < points; ++i) {
    description.points.push_back({"p" + std::to_string(i), {Dof::ux}});
  }
  return description;
}

/// Answers K u + C v + M a, and whatever `extra` adds. It keeps a count of what it was told.
class LinearStub final : public LocalSubstructure {
 public:
  struct Calls {
    std::vector<Command> trials;
    int commits = 0;
    int stops = 0;
  };

  explicit LinearStub(const Matrices& matrices)
      : LinearStub(matrices, chain_of(matrices.stiffness.rows())) {}
  LinearStub(Matrices matrices, Description description)
      : LocalSubstructure(std::move(description)),
        declared(matrices),
        matrices_(std::move(matrices)) {}

  Declaration start(const Setup&) override { return {declared}; }
  void commit(const Motion&) override {
    if (calls) ++calls->commits;
  }
  void reset() override {}
  Remarks stop() override {
    if (calls) ++calls->stops;
    return {};
  }

  Matrices declared;
  std::function<void(const Command&, Answer&)> extra;
  std::shared_ptr<Calls> calls;

 private:
  void respond(const Command& command, Answer& answer) override {
    if (calls) calls->trials.push_back(command);
    matrices_.stiffness.multiply(command.motion.displacement, answer.force);
    matrices_.damping.add_product(command.motion.velocity, answer.force);
    matrices_.mass.add_product(command.motion.acceleration, answer.force);
    if (extra) extra(command, answer);
  }

  Matrices matrices_;
};

}  // namespace seam::testing
