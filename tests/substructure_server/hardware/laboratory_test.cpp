#include <cmath>
#include <thread>

#include "core/files/table.hpp"
#include "substructure_server/hardware/operator_desk.hpp"
#include "tests/substructure_server/hardware/fake_rig.hpp"

namespace seam::testing {
namespace {

using lab::Laboratory;
using State = Laboratory::State;

class Lab : public ::testing::Test {
 protected:
  /// Starts a run on the rig, which has an operator.
  void open(lab::LabSettings settings, bool armed = true,
            const seam::Setup& setup = {.step = 0.01}) {
    laboratory = std::make_shared<Laboratory>(std::move(settings), rig.factory());
    laboratory->set_attended(true);
    if (armed) laboratory->arm();
    begin_run(setup);
  }
  void begin_run(const seam::Setup& setup = {.step = 0.01}) {
    node.reset();
    node = lab::LabFactory{laboratory}();
    node->start(setup);
  }

  /// The reason for which a step holds. The operator then ends the run.
  std::string hold_at(double displacement, const Vector& inputs = {}) {
    std::string heard;
    on_hold = [&](std::string_view reason) {
      heard = reason;
      laboratory->end();
    };
    EXPECT_THAT(message_of([&] { step_to(*node, {displacement}, inputs); }, ErrorKind::safety),
                HasSubstr("operator has ended"));
    return heard;
  }

  Command dynamic(int step, double displacement, double velocity) const {
    return {.time = 0.01 * step,
            .time_step = step == 0 ? 0.0 : 0.01,
            .motion = {{displacement}, {velocity}, {0.0}}};
  }

  FakeRig rig;
  std::function<void(std::string_view)> on_hold = [](std::string_view reason) { FAIL() << reason; };
  HoldingListener listener{[this](std::string_view reason) {
    if (!reason.empty()) on_hold(reason);
  }};
  std::shared_ptr<Laboratory> laboratory;
  std::unique_ptr<Substructure> node;
};

TEST_F(Lab, NothingMovesUntilTheOperatorArmsAndEachRunNeedsThat) {
  open(lab_settings(one_actuator()), /*armed=*/false);
  on_hold = [&](std::string_view reason) {
    EXPECT_THAT(reason, HasSubstr("arm"));
    EXPECT_EQ(rig.connections, 0);
    laboratory->arm();
  };
  EXPECT_DOUBLE_EQ(step_to(*node, {0.01}).force[0], 1.0);
  node->stop();
  EXPECT_EQ(laboratory->status().state, State::disarmed);
  EXPECT_EQ(rig.position, 0.01);
}

TEST_F(Lab, WithNoOperatorARunFailsAndDoesNotWait) {
  open(lab_settings(one_actuator()), /*armed=*/false);
  laboratory->set_attended(false);
  EXPECT_THAT(message_of([&] { step_to(*node, {0.01}); }, ErrorKind::safety),
              HasSubstr("not armed"));
}

TEST_F(Lab, ServesOneRunAtATime) {
  open(lab_settings(one_actuator()));
  EXPECT_THAT(message_of([&] { lab::LabFactory{laboratory}()->start({0.01}); }, ErrorKind::safety),
              HasSubstr("one run at a time"));
  EXPECT_TRUE(laboratory->status().has_run);
}

TEST_F(Lab, StartsFromWhereTheSpecimenIsAndRampsAtItsSpeed) {
  rig.position = 0.03;
  open(lab_settings(one_actuator(", speed = 0.02")));
  step_to(*node, {0.0});
  EXPECT_TRUE(rig.moves.empty());
  EXPECT_NEAR(step_to(*node, {0.01}).measured.displacement[0], 0.01, 1e-15);
  double last = 0.03;
  for (const lab::Target& move : rig.moves) {
    EXPECT_THAT(move.actuators[0] - std::exchange(last, move.actuators[0]),
                AllOf(::testing::Gt(0.0), ::testing::Le(2e-4)));
  }
  EXPECT_DOUBLE_EQ(last, 0.04);
}

TEST_F(Lab, ARigThatWasJoggedBetweenRunsIsArmedAsItStands) {
  for (const std::string tracking : {"", ", tracking = 0.002"}) {
    rig.position = 0.0;
    open(lab_settings(one_actuator(tracking)));
    step_to(*node, {0.03});
    node->stop();
    rig.position = 0.0;  // From the controller's own panel.
    rig.moves.clear();
    laboratory->arm();
    begin_run();
    step_to(*node, {0.001});
    for (const lab::Target& move : rig.moves) ASSERT_LE(move.actuators[0], 0.001);
    EXPECT_EQ(rig.position, 0.001);
  }
}

TEST_F(Lab, ARunWhoseRigWasJoggedGoesOnOnlyOnceItIsBack) {
  for (const bool loses_link : {false, true}) {
    rig.position = 0.0;
    open(lab_settings(one_actuator()));
    step_to(*node, {0.03});
    bool is_down = loses_link;
    rig.before_move = [&] {
      if (std::exchange(is_down, false)) throw Error(ErrorKind::connection, "It is gone.");
    };
    if (!loses_link) laboratory->hold();
    rig.moves.clear();
    on_hold = [&](std::string_view) {
      rig.position = 0.01;
      EXPECT_THAT(message_of([&] { laboratory->release(); }, ErrorKind::safety),
                  HasSubstr("'ram' has moved to 0.01 m, away from its last command of 0.03"));
      rig.position = 0.03;
      laboratory->release();
    };
    EXPECT_DOUBLE_EQ(step_to(*node, {0.031}).force[0], 3.1);
    for (const lab::Target& move : rig.moves) ASSERT_GE(move.actuators[0], 0.03);
    rig.before_move = [] {};
  }
}

TEST_F(Lab, ARigThatIsJoggedBetweenTwoStepsHolds) {
  std::atomic<double> offset = 0.0;
  rig.after_exchange = [&](lab::Reading& reading) { reading.displacement[0] += offset; };
  open(lab_settings(one_actuator("", "simulation = { clock = 'wall' }")));
  step_to(*node, {0.0});
  offset = 0.02;
  while (laboratory->status().reading.displacement[0] == 0.0)
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  EXPECT_THAT(hold_at(0.001), HasSubstr("has moved to 0.02 m"));
  node.reset();
  laboratory.reset();
  EXPECT_TRUE(rig.moves.empty());
}

TEST_F(Lab, ARetreatSetsOutFromWhereAJoggedRigIs) {
  open(lab_settings(one_actuator()));
  step_to(*node, {0.03});
  laboratory->hold();
  rig.position = 0.01;
  rig.moves.clear();
  laboratory->return_to_zero();
  for (const lab::Target& move : rig.moves) ASSERT_LE(move.actuators[0], 0.01);
  EXPECT_EQ(rig.position, 0.0);
}

TEST_F(Lab, RehearsesTheMotionAloneWithNoModelOfTheSpecimen) {
  lab::LabSettings settings = lab_settings(one_actuator());
  settings.model = nullptr;
  open(settings, /*armed=*/false, {.step = 0.01, .rehearsal = true, .motion_alone = true});
  EXPECT_EQ(step_to(*node, {0.15}).force[0], 0.0);
  EXPECT_THAT(node->stop().warnings,
              ::testing::ElementsAre(HasSubstr("The stroke of 'ram' reaches 0.15")));
  EXPECT_EQ(rig.connections, 0);
}

TEST_F(Lab, AnActuatorThatHasStalledCanStillRetreat) {
  rig.after_exchange = [](lab::Reading& reading) {
    reading.displacement[0] = std::min(reading.displacement[0], 0.005);
  };
  open(lab_settings(one_actuator()));
  hold_at(0.01);
  laboratory->return_to_zero();
  EXPECT_EQ(rig.position, 0.0);
}

TEST_F(Lab, ACommandPastALimitIsNotSentInWholeOrInPart) {
  const std::string text =
      one_actuator(", increment = 0.05", "input = { name = 'v', unit = 'V', range = [0, 2] }");
  const std::vector<std::tuple<double, double, std::string>> commands = {
      {0.021, 0.0, "stroke of 'ram' is 0.101 m, past its limit of 0.1 m"},
      {-0.051, 0.0, "increment of 'ram'"},
      {0.0, 2.5, "value of 'v' is 2.5 V"},
      {std::nan(""), 0.0, "nan"},
  };
  rig.position = 0.08;
  for (const auto& [displacement, voltage, reason] : commands) {
    open(lab_settings(text));
    EXPECT_THAT(hold_at(displacement, {voltage}), HasSubstr(reason));
  }
  EXPECT_TRUE(rig.moves.empty());
}

TEST_F(Lab, AForcePastItsLimitStopsTheRampWhereItIs) {
  rig.stiffness = 1e4;
  open(lab_settings(one_actuator()));
  EXPECT_THAT(hold_at(0.05), HasSubstr("measured force of 'ram'"));
  EXPECT_NEAR(rig.position, 0.005, 5e-5);  // One tick at the usual speed.
  node->stop();
  EXPECT_THAT(message_of([&] { laboratory->release(); }, ErrorKind::safety), HasSubstr("force"));
  EXPECT_THAT(message_of([&] { laboratory->arm(); }), HasSubstr("holding"));
  laboratory->unload();
  EXPECT_NEAR(rig.position * rig.stiffness, 0.0, 0.1);
  laboratory->release();
  EXPECT_EQ(laboratory->status().state, State::disarmed);
}

TEST_F(Lab, AnActuatorThatSticksTripsOnTrackingOrOnSettling) {
  rig.after_exchange = [](lab::Reading& reading) { reading.displacement[0] = 0.0; };
  open(lab_settings(one_actuator(", tracking = 0.002")));
  EXPECT_THAT(hold_at(0.01), HasSubstr("tracking error"));
  open(lab_settings(one_actuator()));
  EXPECT_THAT(hold_at(0.01), HasSubstr("After 10 s, 'ram' is still -0.01 m from its target"));
}

TEST_F(Lab, TheOperatorMayWidenALimitAndRelease) {
  open(lab_settings(one_actuator(", increment = 0.005")));
  int holds = 0;
  on_hold = [&](std::string_view) {
    lab::Limits limits = laboratory->status().channels.actuators[0].limits;
    if (++holds == 2) limits.increment = 0.02;
    laboratory->change_limits(0, limits);
    laboratory->release();
  };
  EXPECT_DOUBLE_EQ(step_to(*node, {0.01}).force[0], 1.0);
  EXPECT_EQ(holds, 2);
  EXPECT_THAT(node->stop().warnings, ::testing::Contains(HasSubstr("held, and was released")));
}

TEST_F(Lab, FactorsTurnSignsAndATareKeepsThePreloadButNotFromTheGuard) {
  rig.force_offset = -20.0;  // Which is 40 N.
  open(lab_settings(
      one_actuator(", displacement_factor = -0.5, force_factor = -2, tare = true, preload = 15")));
  EXPECT_DOUBLE_EQ(step_to(*node, {0.01}).force[0], 15.0 + 4.0);
  EXPECT_DOUBLE_EQ(rig.position, -0.02);
  EXPECT_THAT(hold_at(0.03), HasSubstr("past its limit of 50 N"));
}

TEST_F(Lab, ReturnsToZeroOnlyOnRequestAndNeverUnderARun) {
  rig.position = 0.02;
  open(lab_settings(one_actuator()));
  step_to(*node, {0.01});
  EXPECT_THAT(message_of([&] { laboratory->return_to_zero(); }), HasSubstr("under way"));
  node->stop();
  rig.moves.clear();
  laboratory->return_to_zero();
  EXPECT_DOUBLE_EQ(rig.position, 0.02);
  EXPECT_GE(rig.moves.size(), 200);  // 10 mm at 5 mm/s.
}

TEST_F(Lab, AHoldThatOvertakesARetreatKeepsItFromMoving) {
  open(lab_settings(one_actuator()));
  step_to(*node, {0.01});
  node->stop();
  const std::uint64_t holds = laboratory->holds();
  laboratory->hold();
  EXPECT_THAT(message_of([&] { laboratory->return_to_zero(holds); }, ErrorKind::safety),
              HasSubstr("has stopped"));
  EXPECT_THAT(message_of([&] { laboratory->unload(holds); }, ErrorKind::safety),
              HasSubstr("has stopped"));
  EXPECT_DOUBLE_EQ(rig.position, 0.01);
  laboratory->return_to_zero();
  EXPECT_DOUBLE_EQ(rig.position, 0.0);
}

TEST_F(Lab, ALimitTypedInTheWrongUnitIsRefused) {
  open(lab_settings(one_actuator(", increment = 0.002")));
  lab::OperatorDesk desk(laboratory, /*has_console=*/true);
  for (const char* line :
       {"limit ram stroke -120 120", "limit ram stroke -120 0.1", "limit ram increment 3"}) {
    EXPECT_THAT(message_of([&] { desk.obey(line, "A test"); }), HasSubstr("over ten times"));
  }
  desk.obey("limit ram stroke 0 0.12", "A test");
  desk.obey("limit ram velocity 0.5", "A test");
  const lab::Limits limits = laboratory->status().channels.actuators[0].limits;
  EXPECT_EQ(limits.stroke.most, 0.12);
  EXPECT_EQ(limits.increment, 0.002);
  EXPECT_EQ(limits.velocity, 0.5);
}

TEST_F(Lab, StopIsAsGoodAsHold) {
  open(lab_settings(one_actuator()));
  lab::OperatorDesk(laboratory, /*has_console=*/true).obey("STOP", "A test");
  EXPECT_EQ(laboratory->status().state, State::holding);
}

TEST_F(Lab, AChangeOfLimitsDoesNotKeepTheOperatorWaitingForAMove) {
  open(lab_settings(one_actuator()));
  std::string refusal;
  rig.before_move = [&] {
    if (!refusal.empty()) return;
    const std::jthread desk(
        [&] { refusal = message_of([&] { laboratory->change_limits(0, {}); }, ErrorKind::input); });
  };
  step_to(*node, {0.01});
  EXPECT_THAT(refusal, HasSubstr("the limit has not changed"));
  EXPECT_TRUE(std::isfinite(laboratory->status().channels.actuators[0].limits.stroke.most));
}

TEST_F(Lab, ASecondEarthquakeKeepsTheOriginEvenIfTheRigWasUnloaded) {
  open(lab_settings(one_actuator()));
  step_to(*node, {0.01});
  node->stop();
  laboratory->unload();
  laboratory->arm();
  begin_run({.step = 0.01, .present_displacement = {0.01}});
  step_to(*node, {0.015});
  EXPECT_DOUBLE_EQ(rig.position, 0.015);
  // A node that has been started anew can only take the rig's place for the one that it is told.
  open(lab_settings(one_actuator()), true, {.step = 0.01, .present_displacement = {0.015}});
  step_to(*node, {0.02});
  EXPECT_DOUBLE_EQ(rig.position, 0.02);
}

TEST_F(Lab, LogsEveryCommandAndEvent) {
  const Scratch scratch;
  lab::LabSettings settings = lab_settings(one_actuator());
  settings.log_folder = scratch.path();
  open(settings);
  step_to(*node, {0.001});
  hold_at(0.2);
  node.reset();
  laboratory.reset();
  const std::filesystem::path folder = *std::filesystem::directory_iterator(scratch.path());
  const Table ticks = read_table(folder / "ticks.csv");
  EXPECT_EQ(std::ranges::count(ticks.at("moved").values, 1.0), rig.moves.size());
  EXPECT_DOUBLE_EQ(ticks.at("ram_force_N").values.back(), 0.1);
  EXPECT_THAT(read_text(folder / "events.log"),
              AllOf(HasSubstr("Armed"), HasSubstr("stroke"), HasSubstr("ended")));
}

TEST_F(Lab, TriggersOnceAStepAfterTheRigHasSettled) {
  std::vector<std::pair<std::int64_t, double>> triggers;
  laboratory = std::make_shared<Laboratory>(
      lab_settings(one_actuator("", "trigger = { address = '127.0.0.1:9', wait = 0.1 }")),
      rig.factory(), [&](std::int64_t step, double) { triggers.emplace_back(step, rig.position); });
  laboratory->arm();
  begin_run();
  step_to(*node, {0.01});
  step_to(*node, {0.02});
  EXPECT_EQ(triggers, (decltype(triggers){{0, 0.01}, {1, 0.02}}));
}

TEST_F(Lab, ContinuousMotionPredictsThenHoldsWhenATargetIsLate) {
  open(lab_settings(one_actuator(", speed = 0.2",
                                 "motion = { mode = 'continuous', ramp_time = 0.1 }\n"
                                 "simulation = { clock = 'wall' }")));
  for (int step = 0; step <= 1; ++step) step_to(*node, dynamic(step, 0.001 * step, 0.0));
  while (laboratory->status().reading.displacement[0] < 0.0018 - 1e-12) std::this_thread::yield();
  std::this_thread::sleep_for(std::chrono::milliseconds(50));
  laboratory->hold();
  EXPECT_NEAR(rig.position, 0.0018, 1e-12);  // Four fifths of the way to where the targets lead.
  const double last_move = rig.position - rig.moves.end()[-2].actuators[0];
  EXPECT_LT(last_move, 0.2e-4);  // A fifth of the usual.
  laboratory->release();
  EXPECT_NEAR(step_to(*node, dynamic(2, 0.0015, 0.0)).force[0], 0.15, 1e-12);
}

const std::string real_time =
    "motion = { mode = 'real-time', compensation = 'none', max_missed = 1 }\n";

/// The last moves, which must slow down and not turn.
void expect_smooth_stop(const std::vector<lab::Target>& moves, double first_stride) {
  double later = 0.0;
  for (int back = 1; back <= 4; ++back) {
    const double stride = moves.end()[-back].actuators[0] - moves.end()[-back - 1].actuators[0];
    EXPECT_NEAR(stride - std::exchange(later, stride), first_stride / 5.0, 1e-12);
  }
}

TEST_F(Lab, ARealTimeTripBringsTheRigToRestAndEndsTheRun) {
  open(lab_settings(one_actuator(", velocity = 0.3", real_time)));
  for (int step = 0; step <= 5; ++step) step_to(*node, dynamic(step, 0.001 * step, 0.1));
  EXPECT_THAT(message_of([&] { step_to(*node, dynamic(6, 0.01, 0.1)); }, ErrorKind::safety),
              AllOf(HasSubstr("velocity of 'ram'"), HasSubstr("cannot pause")));
  expect_smooth_stop(rig.moves, 0.001);
}

TEST_F(Lab, ARealTimeRigThatCannotBeReachedIsNotSaidToRest) {
  open(lab_settings(one_actuator("", real_time)));
  step_to(*node, dynamic(0, 0.0, 0.1));
  rig.before_move = [] { throw Error(ErrorKind::connection, "It is gone."); };
  EXPECT_THAT(message_of([&] { step_to(*node, dynamic(1, 0.001, 0.1)); }, ErrorKind::safety),
              HasSubstr("state is unknown"));
}

TEST_F(Lab, AReleaseDoesNotReviveARealTimeRun) {
  open(lab_settings(one_actuator("", real_time)));
  for (int step = 0; step <= 2; ++step) step_to(*node, dynamic(step, 0.001 * step, 0.1));
  laboratory->hold();
  laboratory->release();
  EXPECT_THAT(message_of([&] { step_to(*node, dynamic(3, 0.003, 0.1)); }, ErrorKind::safety),
              HasSubstr("cannot pause"));
}

TEST_F(Lab, ARealTimeRigComesToRestWhenTheCoordinatorFallsSilent) {
  open(lab_settings(one_actuator("", real_time + "simulation = { clock = 'wall' }")));
  step_to(*node, dynamic(0, 0.0, 0.1));
  step_to(*node, dynamic(1, 0.001, 0.1));
  while (laboratory->status().state != State::holding)
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  EXPECT_THAT(message_of([&] { step_to(*node, dynamic(2, 0.002, 0.1)); }, ErrorKind::safety),
              HasSubstr("No target has come"));
  laboratory->hold();
  expect_smooth_stop(rig.moves, 0.001);
}

TEST_F(Lab, ASilentControllerIsNoticedBetweenSteps) {
  std::atomic<bool> is_silent = false;
  rig.after_exchange = [&](lab::Reading&) {
    if (is_silent) throw Error(ErrorKind::connection, "It sent nothing.");
  };
  open(lab_settings(one_actuator("", "simulation = { clock = 'wall' }")));
  is_silent = true;
  while (laboratory->status().state != State::holding)
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  EXPECT_THAT(laboratory->status().reason, HasSubstr("sent nothing"));
  node.reset();
  laboratory.reset();
}

TEST(LabFile, ANodeWithoutItsLimitsDoesNotStart) {
  for (const std::string limit : {"stroke = 0.1, ", ", force = 50"}) {
    std::string text = one_actuator();
    text.erase(text.find(limit), limit.size());
    EXPECT_THAT(message_of([&] { lab_settings(text); }),
                HasSubstr("nothing would protect the specimen"));
  }
  EXPECT_THAT(message_of([] { lab_settings(one_actuator(", load = 60")); }),
              HasSubstr("within the actuator's force limit"));
  EXPECT_THAT(
      message_of([] { lab_settings(one_actuator("", "input = { name = 'v', unit = 'V' }")); }),
      HasSubstr("'range'"));
}

}  // namespace
}  // namespace seam::testing
