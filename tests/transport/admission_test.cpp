#include <grpcpp/channel.h>

#include "substructure_server/coordinator_watcher.hpp"
#include "substructure_server/memory_budget.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/paths.hpp"
#include "tests/transport/doubles.hpp"
#include "tests/transport/wire.hpp"
#include "transport/dialling.hpp"
#include "transport/node_is_full.hpp"
#include "transport/tls/authority.hpp"

namespace seam::testing {
namespace {

/// One at a time may be started, as with a laboratory. It writes down what it is told.
class Rig final : public LocalSubstructure, public CoordinatorWatcher {
 public:
  struct Shared {
    std::atomic<bool> is_taken = false;
    std::atomic<bool> operator_waits = true;
    std::atomic<int> left = 0;
    std::atomic<int> returned = 0;
    std::atomic<int> cut_off = 0;
  };

  Rig(Shared& shared, bool is_hardware)
      : LocalSubstructure({.points = {{"end", {Dof::ux}}}, .is_hardware = is_hardware}),
        shared_(shared) {}

  Declaration start(const Setup&) override {
    has_rig_ = describe().is_hardware && !shared_.is_taken.exchange(true);
    if (describe().is_hardware && !has_rig_) throw Error(ErrorKind::safety, "Another has it.");
    return {};
  }
  void commit(const Motion&) override {}
  Remarks stop() override {
    if (has_rig_) shared_.is_taken = false;
    return {};
  }
  void coordinator_left() override { ++shared_.left; }
  void coordinator_returned() override { ++shared_.returned; }
  bool awaits_coordinator() override { return shared_.operator_waits; }
  void cut_off() override { shared_.cut_off += has_rig_ || !describe().is_hardware; }

 private:
  void respond(const Command&, Answer&) override {}

  Shared& shared_;
  bool has_rig_ = false;
  std::vector<char> model_ = std::vector<char>(1 << 20);
};

/// A coordinator written from node.proto alone. Destroying it is like killing it.
class RawCoordinator {
 public:
  explicit RawCoordinator(const Destination& node)
      : stream_(v1::Node::Stub(open_channel(node)).Run(&context_)) {
    stream_->WaitForInitialMetadata();
  }
  ~RawCoordinator() { context_.TryCancel(); }

  /// The reply as text, or the status with which the call ended.
  std::string say(const std::string& command) {
    stream_->Write(parse<v1::Command>(command));
    return hear();
  }
  std::string hear() {
    for (v1::Reply reply; stream_->Read(&reply);) {
      if (!reply.has_holding()) return reply.ShortDebugString();
    }
    return stream_->Finish().error_message();
  }
  std::string open(const std::string& id, int process = 1) {
    return say(
        fmt::format("number: 1 open {{ protocol_version: 1 substructures: 1 deadline: 60 "
                    "keep_for: inf run_id: '{}' process: {} }}",
                    id, process));
  }
  std::string start(const std::string& id, int process = 1) {
    open(id, process);
    return say("number: 2 start {}");
  }
  std::string rejoin(const std::string& id) {
    return say("rejoin { process: 1 run_id: '" + id + "' }");
  }

 private:
  grpc::ClientContext context_;
  std::unique_ptr<grpc::ClientReaderWriter<v1::Command, v1::Reply>> stream_;
};

/// A laboratory that admits the coordinators "ours" and "theirs".
class Admission : public ::testing::Test {
 protected:
  void serve(bool is_hardware, const ServerLimits& limits = {}) {
    tls::make_authority(certs_.path());
    for (const char* site : {"lab", "ours", "theirs"}) tls::add_site(certs_.path(), site);
    node_.emplace([this, is_hardware] { return std::make_unique<Rig>(rig_, is_hardware); },
                  ServerOptions{.address = "127.0.0.1:0",
                                .bundle = tls::Bundle(certs_ / "lab"),
                                .admitted = {"ours", "theirs"},
                                .limits = limits});
  }
  RawCoordinator call(const std::string& as) const {
    return RawCoordinator({resolve(node_->server.address()), tls::Bundle(certs_ / as), {"lab"}});
  }
  void leave_a_run(const std::string& id) {
    const int before = rig_.left;
    EXPECT_THAT(call("ours").start(id), HasSubstr("declaration"));
    EXPECT_TRUE(eventually([&] { return rig_.left > before; }));
  }

  Scratch certs_;
  Rig::Shared rig_;
  std::optional<ServedNode> node_;
};

TEST_F(Admission, AnotherAdmittedCoordinatorCanNeitherRejoinNorDisplaceARun) {
  serve(/*is_hardware=*/true);
  leave_a_run("test");
  EXPECT_THAT(call("theirs").rejoin("test"), HasSubstr("does not have that run"));
  EXPECT_THAT(call("theirs").start("test", /*process=*/2), HasSubstr("Another has it."));

  RawCoordinator back = call("ours");
  EXPECT_THAT(back.rejoin("test"), HasSubstr("rejoined"));
  EXPECT_THAT(back.say("number: 2 start {}"), HasSubstr("declaration"));
  EXPECT_EQ(rig_.returned, 1);
  EXPECT_EQ(rig_.cut_off, 0);
}

TEST_F(Admission, AResumedRunReplacesItsPredecessorEvenIfThatSeemsAlive) {
  serve(/*is_hardware=*/true);
  RawCoordinator old = call("ours");
  old.start("test");
  RawCoordinator resumed = call("ours");
  EXPECT_THAT(resumed.start("test", /*process=*/2), HasSubstr("declaration"));
  EXPECT_EQ(rig_.cut_off, 1);
  EXPECT_THAT(old.hear(), HasSubstr("taken the run over"));
}

TEST_F(Admission, ARigThatWasLeftBehindYieldsToItsCoordinatorsNextRun) {
  serve(/*is_hardware=*/true);
  leave_a_run("killed");
  RawCoordinator next = call("ours");
  EXPECT_THAT(next.start("next"), HasSubstr("declaration"));
  EXPECT_THAT(call("ours").start("third"), HasSubstr("Another has it."));
  EXPECT_EQ(rig_.cut_off, 1);
}

TEST_F(Admission, AnOperatorCanEndARunThatWasLeftBehind) {
  serve(/*is_hardware=*/true);
  leave_a_run("killed");
  rig_.operator_waits = false;
  EXPECT_TRUE(eventually([&] { return !rig_.is_taken; }));
}

TEST_F(Admission, RunsAreLimitedInAllAndForEachCoordinator) {
  serve(/*is_hardware=*/false, {.runs = 3, .runs_each = 2});
  RawCoordinator first = call("ours");
  RawCoordinator second = call("ours");
  RawCoordinator third = call("theirs");
  first.open("1");
  second.open("2");
  EXPECT_THAT(call("ours").open("x"), HasSubstr("2 runs of this coordinator"));
  EXPECT_THAT(third.open("3"), HasSubstr("opened"));
  EXPECT_THAT(call("theirs").open("x"), HasSubstr("already serves 3 runs"));
}

TEST_F(Admission, ARunThatWasLeftBehindMakesRoomForItsCoordinatorOnly) {
  serve(/*is_hardware=*/false, {.runs = 1});
  leave_a_run("killed");
  EXPECT_THAT(call("theirs").open("x"), HasSubstr("already serves 1 runs"));
  EXPECT_THAT(call("ours").open("next"), HasSubstr("opened"));
  EXPECT_EQ(rig_.cut_off, 1);
}

TEST_F(Admission, CallsThatSendNothingTakeNoRunsPlaceAndAreLimited) {
  serve(/*is_hardware=*/false, {.runs = 1, .open_seconds = 3600.0});
  const RawCoordinator silent = call("ours");
  EXPECT_THAT(call("ours").hear(), HasSubstr("calls that have sent nothing"));
  EXPECT_THAT(call("theirs").open("x"), HasSubstr("opened"));
}

TEST_F(Admission, ACallThatSendsNothingIsEnded) {
  serve(/*is_hardware=*/false, {.open_seconds = 0.05});
  EXPECT_THAT(call("ours").hear(), HasSubstr("No 'open' came"));
}

TEST_F(Admission, ARunThatWouldOutgrowItsMemoryIsRefusedBeforeItDoes) {
  serve(/*is_hardware=*/false, {.memory_bytes = 200 << 20});
  const std::string open = "number: 1 open { protocol_version: 1 deadline: 60 substructures: ";
  EXPECT_THAT(call("ours").say(open + "1000 }"), HasSubstr("allows a run 200 MiB"));
  EXPECT_THAT(call("ours").say(open + "20 }"), HasSubstr("opened"));
}

TEST(Limits, OnlyARunThatOthersKeepOutIsWorthAnotherAttempt) {
  const RatchetNode node(
      1, {.address = "127.0.0.1:0", .limits = {.runs = 1, .memory_bytes = 1 << 20}});
  try {
    open_at(node.server.address(), /*count=*/60'000);
    ADD_FAILURE() << "It was not refused.";
  } catch (const Error& error) {
    EXPECT_EQ(dynamic_cast<const NodeIsFull*>(&error), nullptr) << error.what();
  }
  const auto first = node.start();
  EXPECT_THROW(open_at(node.server.address()), NodeIsFull);
}

TEST(Limits, ACommandThatIsTooLargeIsNamedAndNotSent) {
  const RatchetNode node(100'000, {.address = "127.0.0.1:0", .limits = {.message_bytes = 1 << 20}});
  const auto parts = node.start();
  const Command command = command_to(1.0, 100'000);
  EXPECT_THAT(message_of([&] { parts[0]->ask(command); }, ErrorKind::connection),
              AllOf(HasSubstr("takes 2.3 MiB"), HasSubstr("--max-message")));
  EXPECT_TRUE(eventually([&] { return node.probe.stops == 1; }));
}

TEST(MemoryLease, RunsShareTheNodesBudgetAndGiveItBack) {
  MemoryBudget budget(100);
  budget.for_all = 150;
  std::optional<MemoryLease> first(budget);
  MemoryLease second(budget);
  first->take(100);
  EXPECT_THROW(first->take(1), LimitReached);
  EXPECT_THROW(second.take(51), LimitReached);
  first.reset();
  second.take(100);
  EXPECT_EQ(budget.taken, 100);
}

}  // namespace
}  // namespace seam::testing
