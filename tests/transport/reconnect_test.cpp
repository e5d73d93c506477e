#include "core/batch_solver.hpp"
#include "core/holding.hpp"
#include "core/interrupt.hpp"
#include "core/link_status.hpp"
#include "core/retrace.hpp"
#include "tests/support/errors.hpp"
#include "tests/transport/doubles.hpp"
#include "tests/transport/relay.hpp"

namespace seam::testing {
namespace {

using namespace std::chrono_literals;

/// A node behind a relay, which is dialled or joins.
struct FarNode : Probed {
  FarNode(bool joins, const std::function<std::unique_ptr<Substructure>(Probe&)>& make)
      : listen(Port().address()), relay(listen) {
    node.emplace([this, make] { return make(probe); },
                 ServerOptions{joins ? relay.address() : "127.0.0.1:0", joins});
    if (!joins) relay.lead_to(node->server.address());
    address = joins ? "join" : relay.address();
  }
  explicit FarNode(bool joins, std::size_t dofs = 1)
      : FarNode(joins, [dofs](Probe& seen) { return std::make_unique<Ratchet>(seen, dofs); }) {}

  std::unique_ptr<Substructure> start(double deadline = 60.0, double reconnect = 60.0) const {
    const NodeRequest request{"part", {.address = address}, deadline, {{}, listen, reconnect}};
    auto part = std::move(open_nodes({request}, {.run_id = "test"}).front());
    part->start({.step = 0.01});
    return part;
  }

  std::string listen;
  Relay relay;
  std::optional<ServedNode> node;
  std::string address;
};

double step(Substructure& part, double displacement) {
  const Command command = command_to(displacement);
  part.ask(command);
  const double force = part.answer().force[0];
  part.commit(command.motion);
  return force;
}

void work_until(const std::function<bool()>& is_done, std::string_view reason = {}) {
  EXPECT_TRUE(eventually([&] { return report_holding(reason), is_done(); }));
}

class DroppedLink : public ::testing::TestWithParam<bool> {};
INSTANTIATE_TEST_SUITE_P(DialledAndJoined, DroppedLink, ::testing::Bool());

// A ratchet answers 3 u plus all that it has committed, so a step lost or taken twice shows.
TEST_P(DroppedLink, CutsAtAnyByteLoseNoStepAndRepeatNone) {
  FarNode far(GetParam());
  const auto part = far.start();
  far.relay.cut();
  for (int i = 0; i < 200; ++i) {
    far.relay.cut_after(2000 + 37 * i);
    ASSERT_EQ(step(*part, 1.0), 3.0 + i);
  }
  part->stop();
  EXPECT_GT(far.relay.connections(), 4);
  EXPECT_EQ(far.probe.trials, 200);
  EXPECT_EQ(far.probe.commits, 200);
  EXPECT_EQ(far.probe.stops, 1);
}

TEST_P(DroppedLink, AMoveThatIsUnderWayGoesOnAndIsAnsweredOnce) {
  FarNode far(GetParam());
  const auto part = far.start();
  const auto link = part->link();
  far.probe.on_trial = [&](const Command&) {
    far.relay.set_down(true);
    work_until([&] { return link->view().state == LinkState::reconnecting; });
    far.relay.set_down(false);
    work_until([&] { return link->view().state == LinkState::holding; }, "on its way");
    EXPECT_EQ(link->view().reason, "on its way");
  };
  EXPECT_EQ(step(*part, 2.0), 6.0);
  EXPECT_EQ(far.probe.trials, 1);
  EXPECT_EQ(link->view().state, LinkState::connected);
  EXPECT_GT(link->view().round_trip, 0.0);
}

TEST_P(DroppedLink, AHoldThatIsReleasedMeanwhileMovesNothing) {
  FarNode far(GetParam());
  const auto part = far.start(/*deadline=*/1.5, /*reconnect=*/0.1);
  std::atomic<bool> has_moved = false;
  far.probe.on_trial = [&](const Command&) {
    far.relay.set_down(true);
    work_until([&] { return part->link()->view().state == LinkState::lost; }, "not armed");
    std::this_thread::sleep_for(200ms);
    report_holding("not armed");
    has_moved = true;
  };
  message_of([&] { step(*part, 1.0); }, ErrorKind::connection);
  EXPECT_TRUE(eventually([&] { return far.probe.stops == 1; }));
  EXPECT_FALSE(has_moved);
}

TEST_P(DroppedLink, AHistoryOfManyChunksIsPlayedOnce) {
  constexpr std::size_t dofs = 2000;
  constexpr std::size_t steps = 200;
  FarNode far(GetParam(), dofs);
  far.relay.cut_after(6 << 20);
  const auto part = far.start();
  far.relay.cut();
  const Played played =
      part->play({.step = 0.01,
                  .motion = {Vector(steps * dofs, 1.0), Vector(steps * dofs), Vector(steps * dofs)},
                  .ground_acceleration = Vector(3 * steps),
                  .inputs = Vector(steps)});
  for (std::size_t row = 0; row < steps; ++row) ASSERT_EQ(played.force[row * dofs], 3.0 + row);
  EXPECT_GT(far.relay.connections(), 2);
  EXPECT_EQ(far.probe.trials, steps);
}

TEST_P(DroppedLink, PastStepsAreRetracedOnce) {
  FarNode far(GetParam());
  const auto part = far.start();
  const Command command = command_to(1.0);
  far.probe.on_trial = [&](const Command&) {
    if (far.probe.trials % 2000 == 0) far.relay.cut();
  };
  std::size_t heard = 0;
  retrace(*part, std::vector(5000, PastStep{&command, &command.motion}),
          [&](std::size_t i, const Answer& answer) { heard += answer.force[0] == 3.0 + i; });
  EXPECT_EQ(heard, 5000);
  EXPECT_EQ(step(*part, 1.0), 5003.0);
}

TEST_P(DroppedLink, ThatStaysDownEndsTheRunAndThenFreesTheNode) {
  FarNode far(GetParam());
  const auto part = far.start(/*deadline=*/1.5, /*reconnect=*/0.1);
  far.relay.set_down(true);
  EXPECT_THAT(message_of([&] { step(*part, 1.0); }, ErrorKind::connection),
              AllOf(HasSubstr("did not come back within 0.1 s"), HasSubstr("seam resume")));
  EXPECT_EQ(part->link()->view().state, LinkState::lost);
  EXPECT_TRUE(eventually([&] { return far.probe.stops == 1; }));
}

TEST(SilentLink, IsReplacedAndTheNodeLetsGoOfTheOldCall) {
  FarNode far(/*joins=*/false);
  const auto part = far.start(/*deadline=*/1.0);
  EXPECT_EQ(step(*part, 1.0), 3.0);
  far.relay.silence();  // The command is lost.
  EXPECT_EQ(step(*part, 1.0), 4.0);
  far.probe.on_trial = [&](const Command&) { far.relay.silence(); };  // The reply is.
  EXPECT_EQ(step(*part, 1.0), 5.0);
  EXPECT_EQ(far.probe.trials, 3);
}

TEST(SilentLink, WithItsBuffersFullHangsNeitherEnd) {
  constexpr std::size_t dofs = 2000;
  FarNode far(/*joins=*/false, dofs);
  const auto part = far.start(/*deadline=*/1.5);
  const History history{.step = 0.01,
                        .motion = Motion::at_rest(400 * dofs),
                        .ground_acceleration = Vector(3 * 400),
                        .inputs = Vector(400)};
  part->play(history);  // Opens gRPC's windows beyond what the sockets hold.
  far.relay.silence();
  part->play(history);
  EXPECT_EQ(far.probe.trials, 800);
  far.relay.cut();
}

// To the node, this is a coordinator that was suspended amid a history.
TEST(SilentLink, WithItsBuffersFullDoesNotKeepTheNodeFromShuttingDown) {
  constexpr std::size_t dofs = 200'000;
  FarNode far(/*joins=*/false, dofs);
  const auto part = far.start(/*deadline=*/60.0, /*reconnect=*/0.0);
  const Command command = command_to(1.0, dofs);
  for (int i = 0; i < 6; ++i) {
    part->ask(command);  // Opens gRPC's windows beyond what the sockets hold.
    part->answer();
  }
  far.probe.on_trial = [&](const Command&) { far.relay.silence(); };
  std::jthread coordinator([&] {
    part->ask(command);
    message_of([&] { part->answer(); }, ErrorKind::connection);
  });
  EXPECT_TRUE(eventually([&] { return far.probe.trials == 7; }));
  std::this_thread::sleep_for(300ms);

  std::atomic<bool> has_shut_down = false;
  const std::jthread owner([&] {
    far.node.reset();
    has_shut_down = true;
  });
  EXPECT_TRUE(eventually([&] { return has_shut_down.load(); }));
  EXPECT_EQ(far.probe.stops, 1);
  far.relay.close();
}

TEST(RestartedNode, PointsToResume) {
  FarNode far(/*joins=*/false);
  const RatchetNode fresh;
  const auto part = far.start();
  far.relay.lead_to(fresh.server.address());
  far.relay.cut();
  EXPECT_THAT(message_of([&] { step(*part, 1.0); }, ErrorKind::connection),
              AllOf(HasSubstr("without this run"), HasSubstr("`seam resume RUN`")));
  EXPECT_EQ(fresh.probe.trials, 0);
}

struct RealTimeRig final : LocalSubstructure {
  explicit RealTimeRig(Probe& seen)
      : LocalSubstructure(
            {.points = {{"end", {Dof::ux}}}, .inputs = {{"v"}}, .is_real_time = true}),
        probe(seen) {}
  Declaration start(const Setup&) override { return {}; }
  void respond(const Command&, Answer&) override {}
  void commit(const Motion&) override {}
  Remarks stop() override { return ++probe.stops, Remarks{}; }

  Probe& probe;
};

TEST_P(DroppedLink, EndsARealTimeRunAtBothEnds) {
  FarNode far(GetParam(), [](Probe& probe) { return std::make_unique<RealTimeRig>(probe); });
  const auto part = far.start(/*deadline=*/3600.0, /*reconnect=*/3600.0);
  far.relay.cut();
  EXPECT_TRUE(eventually([&] { return far.probe.stops == 1; }));
  EXPECT_THAT(message_of([&] { step(*part, 1.0); }, ErrorKind::connection),
              HasSubstr("A real-time test cannot wait"));
}

struct SlowSolver final : LocalSubstructure, BatchSolver {
  explicit SlowSolver(Probe& seen)
      : LocalSubstructure({.points = {{"end", {Dof::ux}}}}), probe(seen) {}
  Declaration start(const Setup&) override { return {}; }
  void respond(const Command&, Answer&) override {}
  void commit(const Motion&) override {}
  BatchSolver* batch_solver() override { return this; }
  Motion solve(const LoadHistory& history) override {
    ++probe.trials;
    probe.on_commit();
    return {history.load, history.load, history.load};
  }

  Probe& probe;
};

TEST_P(DroppedLink, ABatchSolverRunsOnce) {
  FarNode far(GetParam(), [](Probe& probe) { return std::make_unique<SlowSolver>(probe); });
  const auto part = far.start();
  far.probe.on_commit = [&] {
    const int before = far.relay.connections();
    far.relay.cut();
    EXPECT_TRUE(eventually([&] { return far.relay.connections() > before; }));
    std::this_thread::sleep_for(300ms);
  };
  const LoadHistory loads{0.01, Vector(100'000, 2.0), Vector(300'000)};
  EXPECT_EQ(part->batch_solver()->solve(loads).velocity, loads.load);
  EXPECT_EQ(far.probe.trials, 1);
}

TEST_P(DroppedLink, AnInterruptEndsTheWaitForIt) {
  FarNode far(GetParam());
  const auto part = far.start(/*deadline=*/3600.0, /*reconnect=*/3600.0);
  far.relay.set_down(true);
  std::jthread user([&](const std::stop_token& ctrl_c) {
    interrupt_thread_on(ctrl_c);
    EXPECT_THAT(message_of([&] { step(*part, 1.0); }, ErrorKind::interrupted),
                HasSubstr("while reconnecting"));
    EXPECT_THAT(message_of([&] { part->stop(); }, ErrorKind::connection),
                HasSubstr("did not confirm"));
  });
  EXPECT_TRUE(eventually([&] { return part->link()->view().state == LinkState::reconnecting; }));
}

}  // namespace
}  // namespace seam::testing
