#include <cmath>

#include <rapidcheck.h>
#include <spdlog/spdlog.h>

#include "core/signals/random.hpp"
#include "tests/substructure_server/hardware/fake_rig.hpp"

namespace seam::testing {
namespace {

// As in `limits` below.
constexpr double stroke = 0.1;
constexpr double stride = 2.0 * 0.01;
constexpr double noise = 1e-6;

const std::string limits = ", increment = 0.05, velocity = 2, speed = 1.5, tracking = 0.08";

const std::vector<lab::LabSettings>& all_modes() {
  static const std::vector<lab::LabSettings> modes = [] {
    std::vector<lab::LabSettings> all;
    for (const std::string motion :
         {"mode = 'ramp-and-hold'", "mode = 'continuous', ramp_time = 0.03",
          "mode = 'real-time', delay = 0.02"}) {
      all.push_back(lab_settings(one_actuator(limits,
                                              "input = { name = 'v', range = [0, 2] }\n"
                                              "motion = { readings = 1, settle_time = 0.05, " +
                                                  motion + " }")));
    }
    return all;
  }();
  return modes;
}

/// Coordinators that ask for anything and vanish, a controller that fails in every way, and an
/// operator who does anything but widen a limit.
class Ordeal {
 public:
  explicit Ordeal(std::uint64_t seed) : random_(seed), mode_(random_.index(3)) {
    rig_.position = random_.uniform(-0.09, 0.09);
    rig_.stiffness = random_.uniform(100.0, 800.0);
    rig_.before_move = [this] {
      from_ = rig_.position;
      if (chance(0.02)) throw Error(ErrorKind::connection, "Lost on the way there.");
    };
    rig_.after_exchange = [this](lab::Reading& reading) { answer_badly(reading); };
    laboratory_ = std::make_shared<lab::Laboratory>(all_modes()[mode_], rig_.factory());
    laboratory_->set_attended(true);
  }

  void run() {
    const HoldingListener listener([this](std::string_view reason) {
      if (reason.empty() && chance(0.01)) throw Error(ErrorKind::interrupted, "The link is cut.");
      if (!reason.empty()) operate();
    });
    for (int connection = 0; connection < 3; ++connection) {
      try {
        coordinate();
      } catch (const Error&) {
        // The next coordinator connects.
      }
    }
  }

  std::string fault;
  std::size_t moves = 0;
  int holds = 0;

 private:
  bool chance(double probability) { return random_.uniform() < probability; }

  void coordinate() {
    const std::unique_ptr<Substructure> node = lab::LabFactory{laboratory_}();
    node->start({0.02});
    Command command{.motion = Motion::at_rest(1), .inputs = {1.0}};
    for (int step = 0; step < 6; ++step) {
      const double move = random_.normal() * (chance(0.1) ? 0.1 : 0.01);
      command.time_step = step == 0 ? 0.0 : 0.02;
      command.motion.displacement[0] += chance(0.01) ? std::nan("") : move;
      command.motion.velocity[0] = chance(0.01) ? 1e300 : move / 0.1;
      command.inputs[0] = random_.uniform(-0.03, 2.03);
      sent_in_step_.clear();
      step_to(*node, command);
    }
  }

  void operate() {
    const bool is_holding = laboratory_->status().state == lab::Laboratory::State::holding;
    holds += is_holding;
    try {
      if (is_holding && chance(0.1)) {
        sent_in_step_.clear();
        chance(0.5) ? laboratory_->unload() : laboratory_->return_to_zero();
        sent_in_step_.clear();
      }
      if (is_holding && chance(0.8)) laboratory_->release();
      if (laboratory_->status().state == lab::Laboratory::State::disarmed) laboratory_->arm();
    } catch (const Error&) {
      // Refused.
    }
    if (laboratory_->status().state != lab::Laboratory::State::armed) laboratory_->end();
  }

  void answer_badly(lab::Reading& reading) {
    if (moves < rig_.moves.size()) check(rig_.moves[moves++]);
    reading.displacement[0] += random_.uniform(-noise, noise);
    if (chance(0.01)) throw Error(ErrorKind::connection, "Lost on the way back.");
    if (chance(0.005)) reading.force[0] = std::nan("");
    if (chance(0.01)) reading.force[0] = 60.0;
  }

  void check(const lab::Target& move) {
    const double target = move.actuators[0];
    if (!(std::abs(target) <= stroke)) fault = "past the stroke";
    // After a reconnection the guard counts from where the rig was measured to be.
    if (!(std::abs(target - from_) <= stride + noise)) fault = "too fast";
    if (!(move.inputs[0] >= 0.0 && move.inputs[0] <= 2.0)) fault = "an input out of range";
    if (mode_ == 2) return;  // In real time there is a set point each tick, moving or not.
    if (!sent_in_step_.empty() && sent_in_step_.back() == move) fault = "the same move twice";
    sent_in_step_.push_back(move);
  }

  Random random_;
  std::size_t mode_;
  FakeRig rig_;
  double from_ = 0.0;
  std::vector<lab::Target> sent_in_step_;
  std::shared_ptr<lab::Laboratory> laboratory_;
};

TEST(Guard, NoSequenceGetsACommandPastALimitOrAMoveTwice) {
  spdlog::set_level(spdlog::level::off);
  std::size_t moves = 0;
  int holds = 0;
  // RapidCheck tries a hundred cases, and each is a hundred sequences.
  EXPECT_TRUE(rc::check([&] {
    const auto first =
        *rc::gen::noShrink(rc::gen::resize(100, rc::gen::arbitrary<std::uint64_t>()));
    for (std::uint64_t sequence = 0; sequence < 100; ++sequence) {
      Ordeal ordeal(first + sequence);
      ordeal.run();
      RC_ASSERT(ordeal.fault == "");
      moves += ordeal.moves;
      holds += ordeal.holds;
    }
  }));
  EXPECT_GT(moves, 100'000);
  EXPECT_GT(holds, 10'000);
}

}  // namespace
}  // namespace seam::testing
