#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/substructure.hpp"
#include "substructure_server/coordinator_watcher.hpp"
#include "substructure_server/reply_memory.hpp"
#include "substructure_server/server.hpp"
#include "substructure_server/signs_of_life.hpp"
#include "transport/messages.hpp"

namespace seam {

/// The node's side of one run: its substructures, and the rules of node.proto. It knows nothing of
/// how the messages travel.
class HostedRun {
 public:
  /// `coordinator` is for the log.
  HostedRun(SubstructureFactory factory, Caller& caller, MemoryLease& memory,
            const ServerLimits& limits = {}, tls::Names coordinator = {});
  /// Stops the substructures that the coordinator did not.
  ~HostedRun();

  /// Carries out a command, or recalls the reply if it is a repeat. The reply is valid until the
  /// next call. Throws ProtocolBreach, with nothing done, if the command breaks the rules; and
  /// LimitReached.
  const v1::Reply& handle(const v1::Command& command);

  bool is_hardware() const { return is_hardware_; }
  /// Whether a substructure has started and not stopped.
  bool is_running() const;
  /// The seconds for which it has promised to outlive its call.
  double keeps_for() const { return keeps_for_; }

  /// These log, and tell or ask each substructure that is a CoordinatorWatcher.
  void coordinator_left();
  void coordinator_returned();
  bool awaits_coordinator() const;
  std::string hold_reason() const;

 private:
  enum class State { made, resting, tried, failed, stopped };

  struct Member {
    std::unique_ptr<Substructure> substructure;
    CoordinatorWatcher* watcher = nullptr;  ///< The same, if it is one, from `start` to `stop`.
    State state = State::made;
    Command command;
    LoadHistory loads;
    std::optional<Motion> solution;  ///< Under `loads`, once solved.
    std::uint64_t last_commit = 0;   ///< The numbers of the commands that last named it.
    std::uint64_t last_trial = 0;
    std::uint64_t last_failure = 0;
    std::size_t history_bytes = 0;  ///< Leased for `loads` and `solution`.

    bool is_running() const { return state != State::made && state != State::stopped; }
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
  void start(Member& member, const v1::Start& start);
  void load(Member& member, const v1::Loads& loads);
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
  MemoryLease& memory_;
  ServerLimits limits_;
  tls::Names coordinator_;
  std::optional<MemoryForecast> starting_;
  std::string id_;
  double keeps_for_ = 0.0;
  bool is_hardware_ = false;
  VectorSizes sizes_;
  bool can_revert_ = false;
  bool is_batch_solver_ = false;
  std::vector<Member> members_;
  Motion committed_;
  ReplyMemory replies_;
  v1::Reply& reply_ = replies_.latest();
};

}  // namespace seam
