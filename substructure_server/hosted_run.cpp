#include "substructure_server/hosted_run.hpp"

#include <algorithm>
#include <future>
#include <thread>

#include <spdlog/spdlog.h>

#include "core/holding.hpp"
#include "core/interrupt.hpp"

namespace seam {
namespace {

Error current_error() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::exception& error) {
    return {ErrorKind::system, "{}", error.what()};
  } catch (...) {
    return {ErrorKind::system, "The substructure threw an unknown exception."};
  }
}

}  // namespace

HostedRun::HostedRun(SubstructureFactory factory, Caller& caller, MemoryLease& memory,
                     const ServerLimits& limits, tls::Names coordinator)
    : factory_(std::move(factory)),
      signs_(caller),
      memory_(memory),
      limits_(limits),
      coordinator_(std::move(coordinator)),
      replies_(memory) {}

HostedRun::~HostedRun() {
  bool abandoned = false;
  for (std::size_t index = 0; index < members_.size(); ++index) {
    if (!members_[index].is_running()) continue;
    abandoned = true;
    if (CoordinatorWatcher* watcher = members_[index].watcher) watcher->cut_off();
    stop(index);
  }
  if (abandoned) {
    spdlog::warn("Run '{}' was cut off, and its substructures have been stopped.", id_);
  } else if (!members_.empty()) {
    spdlog::info("Run '{}' has ended.", id_);
  }
}

const v1::Reply& HostedRun::handle(const v1::Command& command) {
  const std::uint64_t last = reply_.number();
  if (const v1::Reply* remembered = replies_.recall(command.number())) return *remembered;
  if (command.number() != last + 1) {
    throw ProtocolBreach("command {} came where {} was due", command.number(), last + 1);
  }
  if (command.unanswered() > std::min<std::uint64_t>(last, max_unanswered)) {
    throw ProtocolBreach("'unanswered' is {} in command {}", command.unanswered(), last + 1);
  }
  if (last == 0) {
    check_open(command);
  } else {
    check_steps(command);
    check_action(command);
  }
  replies_.begin_next(command.unanswered());
  signs_.begin_command(command.number(), /*essential=*/command.has_stop());
  const HoldingListener listener([this](std::string_view reason) { signs_.report(reason); });
  step(command);
  act(command);
  return reply_;
}

bool HostedRun::is_running() const { return std::ranges::any_of(members_, &Member::is_running); }

void HostedRun::coordinator_left() {
  if (!is_running()) return;
  spdlog::warn("Run '{}' has lost its coordinator. It holds, and is kept for {:g} s.", id_,
               keeps_for_);
  for (const Member& member : members_) {
    if (member.watcher != nullptr) member.watcher->coordinator_left();
  }
}

void HostedRun::coordinator_returned() {
  if (!is_running()) return;
  spdlog::info("Run '{}' has its coordinator back.", id_);
  for (const Member& member : members_) {
    if (member.watcher != nullptr) member.watcher->coordinator_returned();
  }
}

bool HostedRun::awaits_coordinator() const {
  return std::ranges::all_of(members_, [](const Member& member) {
    return member.watcher == nullptr || member.watcher->awaits_coordinator();
  });
}

std::string HostedRun::hold_reason() const {
  for (const Member& member : members_) {
    if (member.watcher == nullptr) continue;
    if (std::string reason = member.watcher->hold_reason(); !reason.empty()) return reason;
  }
  return {};
}

void HostedRun::check_open(const v1::Command& command) const {
  if (!command.has_open() || !command.commits().empty() || !command.trials().empty()) {
    throw ProtocolBreach("the first command must be 'open', and nothing else");
  }
  const v1::Open& open = command.open();
  if (open.protocol_version() != protocol_version) return;
  if (open.substructures() < 1 || open.substructures() > max_substructures_per_node) {
    throw ProtocolBreach("'substructures' is {}; expected 1 to {}", open.substructures(),
                         max_substructures_per_node);
  }
  if (open.run_id().size() > max_run_id_bytes) {
    throw ProtocolBreach("'run_id' is longer than {} bytes", max_run_id_bytes);
  }
  if (!(open.deadline() > 0.0)) {
    throw ProtocolBreach("'deadline' is {}; expected seconds above 0", open.deadline());
  }
  if (!(open.keep_for() >= 0.0)) {
    throw ProtocolBreach("'keep_for' is {}; expected 0 or more seconds", open.keep_for());
  }
}

void HostedRun::check_steps(const v1::Command& command) {
  const std::uint64_t number = command.number();
  for (const v1::Commit& commit : command.commits()) {
    Member& member = started_member(commit.substructure());
    if (std::exchange(member.last_commit, number) == number || member.state == State::resting) {
      throw ProtocolBreach("substructure {} has no trial to commit", commit.substructure());
    }
    check(commit, sizes_);
  }
  for (const v1::Trial& trial : command.trials()) {
    Member& member = started_member(trial.substructure());
    if (std::exchange(member.last_trial, number) == number) {
      throw ProtocolBreach("substructure {} has two trials in one command", trial.substructure());
    }
    check_may_move(trial.substructure(), number);
    check(trial, sizes_);
  }
}

void HostedRun::check_action(const v1::Command& command) {
  const bool has_action = command.action_case() != v1::Command::ACTION_NOT_SET;
  if (has_action == !command.trials().empty()) {
    throw ProtocolBreach("a command must hold either trials or one action that this node knows");
  }
  if (is_batch_solver_ ? !has_action || command.has_play()
                       : command.has_loads() || command.has_solve()) {
    throw ProtocolBreach(
        "a batch solver takes 'loads' and 'solve', and any other substructure "
        "'trials' and 'play'");
  }
  if (!has_action) return;
  if (command.has_open() || command.has_rejoin()) throw ProtocolBreach("the run is open already");
  const std::size_t index = command.substructure();
  const Member& member =
      command.has_start() || command.has_stop() ? member_named(index) : started_member(index);
  if (command.has_start()) {
    if (member.state != State::made) throw ProtocolBreach("substructure {} starts twice", index);
    check(command.start(), sizes_);
  }
  if (command.has_play()) {
    check_may_move(index, command.number());
    check(command.play(), sizes_);
  }
  // Chunks that were on their way when it failed no longer fit its loads.
  if (member.state == State::failed) return;
  if (command.has_loads()) check(command.loads(), sizes_, member.loads);
  if (command.has_solve()) check(command.solve(), sizes_, member.loads);
}

void HostedRun::check_may_move(std::size_t index, std::uint64_t number) const {
  const Member& member = members_[index];
  if (!can_revert_ && member.state == State::tried && member.last_commit != number) {
    throw ProtocolBreach("substructure {} cannot revert, and its last trial is not committed",
                         index);
  }
}

HostedRun::Member& HostedRun::member_named(std::size_t index) {
  if (index >= members_.size()) {
    throw ProtocolBreach("there is no substructure {}: the run has {}", index, members_.size());
  }
  Member& member = members_[index];
  if (member.state == State::stopped) throw ProtocolBreach("substructure {} has stopped", index);
  return member;
}

HostedRun::Member& HostedRun::started_member(std::size_t index) {
  Member& member = member_named(index);
  if (member.state == State::made) throw ProtocolBreach("substructure {} has not started", index);
  return member;
}

template <typename Action>
void HostedRun::attempt(std::size_t index, Action action) {
  try {
    action();
  } catch (const LimitReached&) {
    throw;
  } catch (...) {
    const Error error = current_error();
    spdlog::warn("Run '{}', substructure {}: {}", id_, index, error.what());
    fail(index, error);
  }
}

template <typename Action>
void HostedRun::work(std::size_t index, Action action) {
  Member& member = members_[index];
  if (member.state == State::failed) {
    fail(index, Error(ErrorKind::system, "The substructure has failed, and can only stop."));
  } else {
    attempt(index, [&] {
      signs_.check_wanted();
      action(member);
    });
  }
}

void HostedRun::fail(std::size_t index, const Error& error) {
  if (index < members_.size()) {
    Member& member = members_[index];
    member.state = State::failed;
    if (std::exchange(member.last_failure, reply_.number()) == reply_.number()) return;
  }
  v1::Failure& failure = *reply_.add_failures();
  failure.set_substructure(index);
  encode(error, failure);
}

void HostedRun::open(const v1::Open& open) {
  v1::Opened& opened = *reply_.mutable_opened();
  opened.set_protocol_version(protocol_version);
  if (open.protocol_version() != protocol_version) {
    spdlog::warn("Refused a coordinator with protocol version {}; this node has version {}.",
                 open.protocol_version(), protocol_version);
    return;
  }
  id_ = printable(open.run_id());
  signs_.set_deadline(open.deadline());
  attempt(0, [&] {
    memory_.take(open.substructures() * sizeof(Member));
    std::vector<Member> members(open.substructures());
    MemoryForecast making(memory_, members.size());
    for (Member& member : members) making.run([&] { member.substructure = factory_(); });
    starting_.emplace(memory_, members.size());
    const Description& description = members.front().substructure->describe();
    encode(description, *opened.mutable_description());
    sizes_ = VectorSizes(description);
    // A trial, a commit and an answer, each as values and as a message.
    memory_.take(members.size() * (20 * sizes_.dofs + 2 * sizes_.outputs) * sizeof(double));
    is_hardware_ = description.is_hardware;
    if (!description.is_real_time) keeps_for_ = std::min(open.keep_for(), limits_.keep_seconds);
    opened.set_keeps_for(keeps_for_);
    opened.set_max_message_bytes(limits_.message_bytes);
    can_revert_ = description.can_revert;
    is_batch_solver_ = members.front().substructure->batch_solver() != nullptr;
    opened.mutable_description()->set_is_batch_solver(is_batch_solver_);
    members_ = std::move(members);
    spdlog::info("Run '{}' has begun, with {} substructure(s){}.", id_, members_.size(),
                 coordinator_.empty() ? "" : ", for the coordinator " + tls::quote(coordinator_));
  });
}

void HostedRun::step(const v1::Command& command) {
  for (const v1::Commit& commit : command.commits()) {
    work(commit.substructure(), [&](Member& member) {
      decode(commit, committed_);
      member.substructure->commit(committed_);
      member.state = State::resting;
    });
  }
  for (const v1::Trial& trial : command.trials()) {
    work(trial.substructure(), [&](Member& member) {
      decode(trial, member.command);
      member.substructure->ask(member.command);
      member.state = State::tried;
    });
  }
  for (const v1::Trial& trial : command.trials()) {
    work(trial.substructure(), [&](Member& member) {
      const Answer& answer = member.substructure->answer();
      encode(answer, *reply_.add_answers());
    });
  }
}

void HostedRun::act(const v1::Command& command) {
  if (command.action_case() == v1::Command::ACTION_NOT_SET) return;
  if (command.has_open()) return open(command.open());
  if (command.has_stop()) return stop(command.substructure());
  work(command.substructure(), [&](Member& member) {
    Substructure& substructure = *member.substructure;
    if (command.has_start()) {
      start(member, command.start());
    } else if (command.has_play()) {
      play(substructure, command.play());
    } else if (command.has_loads()) {
      load(member, command.loads());
    } else if (command.has_solve()) {
      if (!member.solution) member.solution = solve(*substructure.batch_solver(), member.loads);
      encode(*member.solution, check(command.solve(), sizes_, member.loads), sizes_,
             *reply_.mutable_solved());
    } else {
      substructure.reset();
    }
    member.state = State::resting;
  });
}

void HostedRun::start(Member& member, const v1::Start& start) {
  Setup setup = decode(start);
  setup.run_id = id_;
  // From here on it must be stopped, whatever is thrown.
  member.state = State::resting;
  member.watcher = dynamic_cast<CoordinatorWatcher*>(member.substructure.get());
  starting_->run([&] { encode(member.substructure->start(setup), *reply_.mutable_declaration()); });
}

void HostedRun::load(Member& member, const v1::Loads& loads) {
  member.solution.reset();
  if (loads.first_step() == 0) memory_.give_back(std::exchange(member.history_bytes, 0));
  // The motion will take three values for each of the load's.
  const std::size_t bytes =
      (4 * static_cast<std::size_t>(loads.load_size()) + loads.ground_acceleration_size()) *
      sizeof(double);
  memory_.take(bytes);
  member.history_bytes += bytes;
  append(loads, sizes_, member.loads);
}

/// Plays in pieces, so that the signs of life between them prove progress, and end if it hangs.
void HostedRun::play(Substructure& substructure, const v1::History& history) {
  const std::size_t rows = check(history, sizes_);
  for (RowRange piece{0, std::min<std::size_t>(rows, 1)};;) {
    const auto began = std::chrono::steady_clock::now();
    append(substructure.play(decode(history, piece, sizes_)), *reply_.mutable_played());
    piece.first += piece.count;
    if (piece.first == rows) return;
    signs_.report({});
    const auto taken = std::chrono::steady_clock::now() - began;
    if (taken < signs_.interval() / 4) piece.count *= 4;
    if (taken > signs_.interval()) piece.count = (piece.count + 3) / 4;
    piece.count = std::min(piece.count, rows - piece.first);
  }
}

/// The solver shows no progress and keeps its own time limit, so it gets a thread while this one
/// gives signs of life. If nobody awaits them, leaving this function interrupts the solver.
Motion HostedRun::solve(BatchSolver& solver, const LoadHistory& loads) {
  std::packaged_task<Motion(std::stop_token)> task([&](std::stop_token abandoned) {
    interrupt_thread_on(std::move(abandoned));
    return solver.solve(loads);
  });
  std::future<Motion> result = task.get_future();
  const std::jthread thread(std::move(task));
  while (result.wait_for(signs_.interval()) != std::future_status::ready) signs_.report({});
  Motion motion = result.get();
  for (const Vector* rows : {&motion.displacement, &motion.velocity, &motion.acceleration}) {
    if (rows->size() != loads.load.size()) {
      throw Error(ErrorKind::system, "The solver gave {} values for a load of {}.", rows->size(),
                  loads.load.size());
    }
  }
  return motion;
}

void HostedRun::stop(std::size_t index) {
  Member& member = members_[index];
  attempt(index, [&] { encode(member.substructure->stop(), *reply_.mutable_remarks()); });
  // Before the reply, after which a coordinator may end this process.
  member.watcher = nullptr;
  member.substructure.reset();
  member.state = State::stopped;
}

}  // namespace seam
