#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/substructure.hpp"
#include "substructure_server/signs_of_life.hpp"
#include "transport/messages.hpp"

namespace seam {

/// The node's side of one run: its substructures, and the rules of node.proto. It knows nothing of
/// how the messages travel.
class HostedRun {
 public:
  HostedRun(SubstructureFactory factory, Caller& caller);
  /// Stops the substructures that the coordinator did not.
  ~HostedRun();

  /// Carries out a command, or recalls the reply if it is a repeat. The reply is valid until the
  /// next call. Throws ProtocolBreach, with nothing done, if the command breaks the rules.
  const v1::Reply& handle(const v1::Command& command);

 private:
  enum class State { made, resting, tried, failed, stopped };

  struct Member {
    std::unique_ptr<Substructure> substructure;
    State state = State::made;
    Command command;
    LoadHistory loads;
    std::optional<Motion> solution;  ///< Under `loads`, once solved.
    std::uint64_t last_commit = 0;   ///< The numbers of the commands that last named it.
    std::uint64_t last_trial = 0;
    std::uint64_t last_failure = 0;
  };

  void check_open(const v1::Command& command) const;
  void check_steps(const v1::Command& command);
  void check_action(const v1::Command& command);
  void check_may_move(std::size_t index, std::uint64_t number) const;
  Member& member_named(std::size_t index);
  Member& started_member(std::size_t index);

  void open(const v1::Open& open);
  void step(const v1::Command& command);
  void act(const v1::Command& command);
  void play(Substructure& substructure, const v1::History& history);
  Motion solve(BatchSolver& solver, const LoadHistory& loads);
  void stop(std::size_t index);

  /// Runs `action`, and turns whatever it throws into the failure of that substructure.
  template <typename Action>
  void attempt(std::size_t index, Action action);
  /// The same, on a substructure that has not failed.
  template <typename Action>
  void work(std::size_t index, Action action);
  void fail(std::size_t index, const Error& error);

  SubstructureFactory factory_;
  SignsOfLife signs_;
  std::string id_;
  VectorSizes sizes_;
  bool can_revert_ = false;
  bool is_batch_solver_ = false;
  std::vector<Member> members_;
  Motion committed_;
  v1::Reply reply_;
};

}  // namespace seam
