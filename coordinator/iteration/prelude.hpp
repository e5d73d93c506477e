#pragma once

#include <vector>

#include "coordinator/final_state.hpp"
#include "coordinator/observer.hpp"
#include "coordinator/structure.hpp"

namespace seam {

/// An experiment's static stages. They are stepped once, with every real substructure, and each
/// pass starts from where they end. With no such stages, that is at rest.
class Prelude final : Observer {
 public:
  /// What one substructure was told and answered in a step.
  struct Exchange {
    Command command;
    Answer answer;
    Motion committed;
  };
  /// A copy of a Step.
  struct Instant {
    int stage;
    std::int64_t number;
    std::int64_t last;
    Loading loading;
    State state;
    std::vector<int> imposed;
    std::vector<Exchange> exchanges;
  };

  /// `structure` must outlive this.
  explicit Prelude(const Structure& structure);

  /// Steps the stages. Call it once, on the started structure.
  void solve();

  const std::vector<Instant>& steps() const { return steps_; }
  /// The start of the dynamic stage, with the experiment's initial motion.
  const FinalState& end() const { return end_; }
  /// Resets the substructure at `index`, and takes it through the stages again.
  void lead(std::size_t index) const;

 private:
  void observe(const Step& step) override;

  const Structure& structure_;
  std::vector<Instant> steps_;
  FinalState end_;
};

}  // namespace seam
