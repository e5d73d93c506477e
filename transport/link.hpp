#pragma once

#include <deque>
#include <memory>
#include <string>

#include "core/child_process.hpp"
#include "transport/link_monitor.hpp"
#include "transport/messages.hpp"
#include "transport/route.hpp"

namespace seam {

/// How a wait for a node may end.
enum class Patience {
  /// With the deadline, which starts afresh whenever the node speaks, or with an interrupt.
  running,
  /// With the deadline, whatever the node says. After an interrupt, also with a short silence.
  stopping
};

/// What the links of one run know of each other.
struct LinkGroup {
  std::atomic<bool> is_real_time = false;  ///< Then none can wait for its node.
  std::atomic<bool> has_lost_one = false;  ///< Then the others do not wait long to say `stop`.
};

struct LinkTerms {
  std::string name;  ///< For messages, as in "node at 127.0.0.1:7410".
  std::string site;  ///< Empty on a plain link.
  std::string address;
  double deadline = 0.0;
  double reconnect = 0.0;  ///< The seconds to wait for a link that has dropped.
  double join = 0.0;       ///< The seconds to wait for the first call, if the node dials in.
  std::shared_ptr<LinkGroup> group;
};

/// The coordinator's end of one run's link to one node. It numbers the commands, hands over the
/// replies in order and bears the waiting. If the call breaks or falls silent, it gets another and
/// repeats what is unanswered, unseen by its user. Any Error but an interrupt leaves it broken.
class NodeLink {
 public:
  /// The link owns the node's `process`, if there is one.
  NodeLink(LinkTerms terms, std::unique_ptr<Route> route,
           std::unique_ptr<ChildProcess> process = nullptr);
  /// Ends the call, on which the node stops whatever still runs.
  ~NodeLink();

  const std::string& name() const { return terms_.name; }
  std::shared_ptr<const LinkStatus> status() const { return monitor_; }
  bool is_broken() const { return broken_; }
  bool awaits_reply() const { return !unanswered_.empty(); }

  /// Waits until a command can be sent and fewer than `window` are unanswered, and returns null; or
  /// returns a reply that comes sooner.
  const v1::Reply* await_turn(Patience patience, std::size_t window = max_unanswered);
  /// Only after `await_turn` has returned null. Unless `pipelined`, the next turn may not come
  /// before the node has spoken. Fills in the link's own part of `open`.
  void send(v1::Command& command, bool pipelined = false);
  /// The reply to the oldest unanswered command. A reply is valid until the link is next used.
  const v1::Reply& await_reply(Patience patience);
  /// Repeats the last `command`, which the node answers from memory, and puts the best time into
  /// the status.
  void measure_round_trip(const v1::Command& command);

  /// Breaks the link, and gives a process of its own a moment to end whatever it has started.
  void abandon();
  /// Breaks the link, and throws an Error (connection) that says what the node did wrong.
  [[noreturn]] void reject(const ProtocolBreach& breach);

 private:
  using Clock = std::chrono::steady_clock;

  /// Lasts from a drop until the node next answers or holds.
  struct Outage {
    std::string cause;
    bool began_with_silence = false;
    bool is_diagnosed = false;
    std::optional<std::string> diagnosis;  ///< What is wrong with a certificate.
    Stopwatch lasted;
    Backoff backoff;
  };

  /// While a run is paused, the link asks for the last reply again, to hear that the node is there.
  struct RollCall {
    Stopwatch lasted;
    bool is_overdue = false;
    std::string hold_reason;
  };

  void introduce(v1::Open& open);
  bool is_turn(std::size_t window) const;
  const v1::Reply* await(Patience patience, std::size_t window);
  bool listen(Call& call);
  bool take(Stream& stream, v1::Reply& reply);
  std::optional<grpc::Status> ending_of(Call& call, bool has_reply) const;
  bool is_answer();
  void note_holding(std::string reason);
  void note_opening();
  void note_round_trip(double waited);
  void bear_silence(Patience patience, double silent, double waited);
  void cut();
  [[noreturn]] void fail(const std::string& message);

  // In link_recovery.cpp.
  bool may_reconnect() const;
  void take_ending(const grpc::Status& status);
  void take_silence(Patience patience, double seconds);
  void drop(std::string cause, bool is_silence);
  void connect(Patience patience);
  bool try_rejoin(Patience patience, Stopwatch& waited);
  void bear_outage(Patience patience, double waited);
  std::string explain_deadline() const;
  std::string explain_ending(const grpc::Status& status) const;

  // In link_pause.cpp.
  void watch_in_pause();
  bool answers_roll_call(const v1::Reply& reply);
  void call_roll();
  void raise_alarm(const std::string& reason);

  LinkTerms terms_;
  std::shared_ptr<LinkMonitor> monitor_;
  std::unique_ptr<ChildProcess> process_;
  std::unique_ptr<Route> route_;
  CallPtr call_;  ///< Null before the first, and while the link is down.
  std::optional<Outage> outage_;
  std::optional<RollCall> roll_call_;
  std::optional<v1::Reply> unasked_;  ///< Came during a pause, and waits for the next step.

  v1::Command rejoin_;
  bool is_open_ = false;
  double keeps_for_ = 0.0;
  std::size_t most_command_bytes_ = max_message_bytes;

  std::deque<Packet> unanswered_;
  std::size_t written_ = 0;  ///< How many of those the present call has been given.
  std::uint64_t answered_ = 0;
  Clock::time_point sent_at_;
  v1::Reply reply_;
  std::string hold_reason_;
  bool broken_ = false;
};

/// How long a process that Seam starts may take to load its node file, whatever its deadline.
inline constexpr double node_startup_seconds = 60.0;
/// An interrupt lets an answer this prompt arrive, so that the step which has moved is recorded.
inline constexpr double prompt_answer = 0.1;
/// The silence that `stop` bears once the user has asked to stop.
inline constexpr double interrupted_deadline = 0.5;

/// "exited with status 2", or "was killed by signal 9 (Killed)", from ChildProcess::wait.
std::string describe_exit(int status);

}  // namespace seam
