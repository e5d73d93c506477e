#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/child_process.hpp"
#include "transport/address.hpp"
#include "transport/messages.hpp"

namespace seam {

/// How a wait for a node may end.
enum class Patience {
  /// With the deadline, which starts afresh whenever the node speaks, or with an interrupt.
  running,
  /// With the deadline, whatever the node says. After an interrupt, also with a short silence.
  stopping
};

/// The coordinator's end of one run's stream to one node. It numbers the commands, hands over the
/// replies in order and bears the waiting. Any Error but an interrupt leaves it broken.
class NodeLink {
 public:
  /// Begins to connect. `name` is for messages, as in "node at 127.0.0.1:7410". The link owns the
  /// node's `process`, if there is one.
  NodeLink(std::string name, const std::vector<Address>& addresses, double deadline,
           std::unique_ptr<ChildProcess> process = nullptr);
  /// Cancels the call, on which the node stops whatever still runs.
  ~NodeLink();

  const std::string& name() const { return name_; }
  double deadline() const { return deadline_; }
  bool is_broken() const { return broken_; }
  bool awaits_reply() const { return answered_ < sent_; }

  /// Waits until a command can be sent, and returns null; or returns a reply that comes sooner.
  const v1::Reply* await_turn(Patience patience);
  /// Only after `await_turn` has returned null. Unless `pipelined`, the next turn may not come
  /// before the node has spoken.
  void send(v1::Command& command, bool pipelined = false);
  /// The reply to the oldest unanswered command. A reply is valid until the link is next used.
  const v1::Reply& await_reply(Patience patience);

  /// Breaks the link, and gives a process of its own a moment to end whatever it has started.
  void abandon();
  /// Breaks the link, and throws an Error (connection) that says what the node did wrong.
  [[noreturn]] void reject(const ProtocolBreach& breach);

 private:
  struct Call;

  const v1::Reply* await(Patience patience, bool until_turn);
  bool take_reply();
  bool is_answer(const v1::Reply& reply);
  double bearable_silence(Patience patience) const;
  std::string explain_silence(double seconds) const;
  std::string explain_end();
  void cut();
  [[noreturn]] void fail(const std::string& message);

  std::string name_;
  double deadline_;
  std::unique_ptr<ChildProcess> process_;
  std::unique_ptr<Call> call_;
  v1::Reply reply_;
  std::uint64_t sent_ = 0;
  std::uint64_t answered_ = 0;
  std::string hold_reason_;
  bool broken_ = false;
};

/// How long a process that Seam starts may take to load its node file, whatever its deadline.
inline constexpr double node_startup_seconds = 60.0;

/// "exited with status 2", or "was killed by signal 9 (Killed)", from ChildProcess::wait.
std::string describe_exit(int status);

}  // namespace seam
