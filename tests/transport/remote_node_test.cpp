#include <cmath>
#include <csignal>
#include <random>

#include "core/holding.hpp"
#include "core/interrupt.hpp"
#include "tests/support/errors.hpp"
#include "tests/transport/doubles.hpp"

namespace seam::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;

Vector noise(std::size_t size, std::mt19937& random) {
  Vector values(size);
  for (double& value : values) value = std::normal_distribution<>()(random);
  return values;
}

Motion noisy_motion(std::size_t size, std::mt19937& random) {
  return {noise(size, random), noise(size, random), noise(size, random)};
}

History noisy_history(std::size_t steps, std::size_t dofs) {
  std::mt19937 random(1);
  return {.step = 0.01,
          .motion = noisy_motion(steps * dofs, random),
          .ground_acceleration = noise(steps * 3, random),
          .inputs = noise(steps, random)};
}

double force_at(Substructure& part, double displacement) {
  const Command command = command_to(displacement);
  part.ask(command);
  const double force = part.answer().force[0];
  part.commit(command.motion);
  return force;
}

TEST(RemoteNode, DescribesAndDeclaresLikeTheSubstructureItself) {
  const RatchetNode node(7);
  const auto parts = open_at(node.server.address());

  const Description& description = parts[0]->describe();
  EXPECT_EQ(description.kind, "ratchet");
  EXPECT_EQ(description.points.at(6).name, "p6");
  EXPECT_THAT(description.points.at(5).dofs, ElementsAre(Dof::rz));
  EXPECT_EQ(description.inputs.at(0).unit, "V");
  EXPECT_EQ(description.inputs.at(0).default_value, 0.0);
  EXPECT_FALSE(description.outputs.at(0).default_value);
  EXPECT_THAT(description.own_mass, ElementsAre(1.0, 2.0, 3.0));
  EXPECT_TRUE(description.can_revert && description.can_reset && description.measures_motion);
  EXPECT_TRUE(description.is_simulated && description.can_rehearse);
  EXPECT_FALSE(description.needs_ground_motion || description.is_hardware);

  const Declaration declared = parts[0]->start({.step = 0.25, .allow_extrapolation = true});
  EXPECT_EQ(declared.step.stiffness.diagonal(), Vector(7, 3.0));
  EXPECT_EQ(declared.step.damping.rows(), 0) << "not known";
  EXPECT_EQ(declared.step.mass.rows(), 7) << "known to be zero";
  EXPECT_EQ(declared.slow.value().damping.diagonal(), Vector(7, 0.25));
  EXPECT_THAT(parts[0]->stop().warnings, ElementsAre("caf\xE9"));
}

TEST(RemoteNode, ARehearsalStaysARehearsal) {
  RatchetNode node;
  seam::Setup received;
  node.probe.on_start = [&](const seam::Setup& setup) { received = setup; };
  open_at(node.server.address())[0]->start({.rehearsal = true, .present_displacement = {0.5}});
  EXPECT_TRUE(received.rehearsal);
  EXPECT_THAT(received.present_displacement, ElementsAre(0.5));
}

class RemoteNodeOfSize : public ::testing::TestWithParam<std::size_t> {};
// The larger takes messages past gRPC's default limit, and a chunk for each row.
INSTANTIATE_TEST_SUITE_P(Dofs, RemoteNodeOfSize, ::testing::Values(1, 100'000));

TEST_P(RemoteNodeOfSize, AnswersWithTheSameBitsAsEmbedded) {
  const std::size_t dofs = GetParam();
  const RatchetNode node(dofs);
  const auto remote = std::move(node.start()[0]);
  Probe probe;
  Ratchet local(probe, dofs);
  std::mt19937 random(2);

  for (int i = 0; i < 6; ++i) {
    const Command command{.stage = i < 2 ? Stage::statics : Stage::dynamics,
                          .time = 0.1 * i,
                          .time_step = 0.1,
                          .motion = noisy_motion(dofs, random),
                          .ground_acceleration = {0.1, 0.2 * i, 0.3},
                          .gravity = {0.0, 0.0, -9.81},
                          .inputs = noise(1, random),
                          .final = i % 2 == 1,
                          .wants_tangent = i % 3 == 1};
    remote->ask(command);
    local.ask(command);
    const Answer& answer = remote->answer();
    const Answer& expected = local.answer();
    ASSERT_TRUE(answer.force == expected.force && answer.measured == expected.measured);
    ASSERT_EQ(answer.outputs, expected.outputs);
    ASSERT_EQ(answer.tangent.stiffness.diagonal(), expected.tangent.stiffness.diagonal());
    if (!command.final) continue;
    const Motion corrected = noisy_motion(dofs, random);
    remote->commit(corrected);
    local.commit(corrected);
  }
  EXPECT_EQ(remote->stop().figures, local.stop().figures) << "the last commit rides on stop";
}

TEST_P(RemoteNodeOfSize, PlaysAHistoryOfManyChunksLikeEmbedded) {
  const std::size_t dofs = GetParam();
  const RatchetNode node(dofs);
  const auto remote = std::move(node.start()[0]);
  Probe probe;
  Ratchet local(probe, dofs);
  History history = noisy_history(dofs == 1 ? 60'000 : 3, dofs);

  for (const std::int64_t first_step : {std::int64_t{0}, std::ssize(history.inputs), {}}) {
    history.first_step = first_step;
    const Played played = remote->play(history);
    const Played expected = local.play(history);
    EXPECT_TRUE(played.force == expected.force && played.outputs == expected.outputs);
  }
}

TEST(RemoteNode, AResetOrAnEmptyHistoryReturnsToRest) {
  const RatchetNode node;
  const auto parts = node.start();
  force_at(*parts[0], 1.0);
  EXPECT_EQ(force_at(*parts[0], 0.0), 1.0);
  parts[0]->reset();
  EXPECT_EQ(force_at(*parts[0], 2.0), 6.0);
  EXPECT_TRUE(parts[0]->play({.step = 0.01}).force.empty());
  EXPECT_EQ(force_at(*parts[0], 0.0), 0.0);
}

TEST(RemoteNode, SubstructuresThatShareANodeKeepTheirOwnState) {
  const RatchetNode node;
  const auto parts = node.start(40);
  std::vector<Command> commands;
  for (int i = 0; i < 40; ++i) commands.push_back(command_to(i));

  for (int step = 0; step < 3; ++step) {
    for (int i = 39; i >= 0; --i) parts[i]->ask(commands[i]);
    parts[39]->answer();
    EXPECT_EQ(node.probe.trials, 40 * (step + 1)) << "all forty left in one message";
    for (int i = 0; i < 40; ++i) {
      EXPECT_EQ(parts[i]->answer().force[0], (3 + step) * i);
      parts[i]->commit(commands[i].motion);
    }
  }
  EXPECT_EQ(force_at(*parts[5], 0.0), 15.0) << "one may be asked alone";
  EXPECT_EQ(node.probe.trials, 121);
}

TEST(RemoteNode, NodesWorkAtTheSameTime) {
  RatchetNode first;
  RatchetNode second;
  const auto meet = [&](const Command&) {
    EXPECT_TRUE(eventually([&] { return first.probe.trials + second.probe.trials == 2; }));
  };
  first.probe.on_trial = second.probe.on_trial = meet;
  const auto one = first.start();
  const auto other = second.start();
  const Command command = command_to(1.0);
  one[0]->ask(command);
  other[0]->ask(command);
  EXPECT_EQ(one[0]->answer().force[0] + other[0]->answer().force[0], 6.0);
}

TEST(RemoteNode, AnErrorKeepsItsKindAndReachesOnlyItsOwnSubstructure) {
  RatchetNode node;
  for (const ErrorKind kind : {ErrorKind::input, ErrorKind::connection, ErrorKind::numerical,
                               ErrorKind::safety, ErrorKind::system, ErrorKind::interrupted}) {
    node.probe.on_trial = [kind](const Command& command) {
      if (command.motion.displacement[0] > 1.0) throw Error(kind, "Too \x1B{{far}}.");
    };
    const auto parts = node.start(3);
    const Command near = command_to(1.0);
    const Command far = command_to(2.0);
    parts[0]->ask(near);
    parts[1]->ask(far);
    parts[2]->ask(near);
    EXPECT_EQ(parts[0]->answer().force[0], 3.0);
    EXPECT_EQ(message_of([&] { parts[1]->answer(); }, kind), "Too {far}.");
    EXPECT_EQ(parts[2]->answer().force[0], 3.0);
    EXPECT_EQ(parts[1]->stop().figures.size(), 1);
  }
  EXPECT_EQ(node.probe.stops, 18);
}

TEST(RemoteNode, AFailedCommitIsReportedAndNothingMovesAfterIt) {
  RatchetNode node;
  node.probe.on_commit = [] { throw std::logic_error("jammed"); };
  const auto parts = node.start(2);
  force_at(*parts[0], 1.0);
  force_at(*parts[1], 1.0);
  EXPECT_EQ(message_of([&] { force_at(*parts[0], 2.0); }, ErrorKind::system), "jammed");
  EXPECT_EQ(message_of([&] { parts[1]->stop(); }, ErrorKind::system), "jammed");
  EXPECT_EQ(node.probe.trials, 2);
  EXPECT_EQ(node.probe.stops, 1);
}

TEST(RemoteNode, AFailureInALongHistoryEndsItThere) {
  RatchetNode node;
  node.probe.on_trial = [](const Command& command) {
    if (command.time > 0.995) throw Error(ErrorKind::safety, "Out of range.");
  };
  node.probe.on_stop = [] { throw Error(ErrorKind::system, "Cannot park."); };
  const auto parts = node.start();
  EXPECT_EQ(message_of([&] { parts[0]->play(noisy_history(100'000, 1)); }, ErrorKind::safety),
            "Out of range.");
  EXPECT_EQ(message_of([&] { parts[0]->stop(); }, ErrorKind::system), "Cannot park.");
  EXPECT_EQ(node.probe.commits, 100);
}

TEST(RemoteNode, AMotionThatIsNotFiniteNeverReachesTheSubstructure) {
  const RatchetNode node;
  const auto parts = node.start();
  EXPECT_THAT(message_of([&] { force_at(*parts[0], NAN); }, ErrorKind::numerical),
              HasSubstr("displacement sent is not finite"));
  EXPECT_EQ(node.probe.trials, 0);
}

TEST(RemoteNode, StopFollowsAnUnansweredTrialAndDropsAnUnsentOne) {
  const RatchetNode node;
  const Command command = command_to(1.0);
  const auto alone = node.start();
  alone[0]->ask(command);
  EXPECT_EQ(alone[0]->stop().figures.at(0).second, 0.0);

  const auto shared = node.start(2);
  shared[0]->ask(command);
  for (const auto& part : shared) part->stop();
  EXPECT_EQ(node.probe.trials, 1);
  EXPECT_EQ(node.probe.stops, 3);
}

TEST(RemoteNode, AHistoryMayOutlastTheDeadlineWhileItGetsOn) {
  RatchetNode node;
  node.probe.on_trial = [](const Command&) { std::this_thread::sleep_for(10ms); };
  EXPECT_EQ(node.start(1, 2.0)[0]->play(noisy_history(260, 1)).force.size(), 260);
}

TEST(RemoteNode, StopEndsAHold) {
  RatchetNode node;
  node.probe.on_trial = [](const Command&) {
    for (;; std::this_thread::sleep_for(1ms)) report_holding("not armed");
  };
  const auto parts = node.start();
  const Command command = command_to(1.0);
  parts[0]->ask(command);
  EXPECT_EQ(parts[0]->stop().figures.size(), 1);
  EXPECT_EQ(node.probe.stops, 1);
}

TEST(RemoteNode, ASubstructureThatHangsTripsTheDeadlineAndIsStoppedOnceItReturns) {
  std::atomic<bool> released = false;
  RatchetNode node;
  node.probe.on_trial = [&](const Command&) { eventually([&] { return released.load(); }); };
  const auto parts = node.start(1, 1.5);
  EXPECT_THAT(message_of([&] { parts[0]->play(noisy_history(9, 1)); }, ErrorKind::connection),
              AllOf(HasSubstr(node.server.address()), HasSubstr("deadline of 1.5 s")));
  parts[0]->stop();
  released = true;
  EXPECT_TRUE(eventually([&] { return node.probe.stops == 1; }));
}

/// Succeeds by exiting with 0: an interrupt cannot be undone, so it needs a process of its own.
void interrupt_while_one_node_hangs() {
  catch_interrupts();
  RatchetNode hung;
  RatchetNode healthy;
  hung.probe.on_trial = [](const Command&) {
    std::raise(SIGINT);
    std::this_thread::sleep_for(1h);
  };
  const auto first = hung.start(1, 3600.0);
  const auto second = healthy.start(1, 3600.0);
  const Command command = command_to(1.0);
  second[0]->ask(command);
  first[0]->ask(command);
  message_of([&] { first[0]->answer(); }, ErrorKind::interrupted);
  EXPECT_THAT(message_of([&] { first[0]->stop(); }, ErrorKind::connection),
              HasSubstr("did not confirm"));
  second[0]->stop();
  std::_Exit(healthy.probe.stops == 1 && !::testing::Test::HasFailure() ? 0 : 1);
}

TEST(RemoteNode, AnInterruptEndsTheWaitAndStopStillReachesTheHealthyNodes) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(interrupt_while_one_node_hangs(), ::testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace seam::testing
