#include "substructure_server/openfresco/element.hpp"

#include <atomic>
#include <future>

#include "substructure_server/openfresco/client_node.hpp"
#include "substructure_server/openfresco/element_request.hpp"
#include "substructure_server/openfresco/element_server.hpp"
#include "substructure_server/openfresco/frames.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/linear_stub.hpp"
#include "tests/support/paths.hpp"

namespace seam::testing {
namespace {

using namespace openfresco;

/// k = 100, c = 10 and m = 2.
class OpenFrescoElement : public ::testing::Test {
 protected:
  SubstructureFactory factory(bool can_revert) {
    return [this, can_revert] {
      Description description = chain_of(1);
      description.can_revert = can_revert;
      auto stub = std::make_unique<LinearStub>(
          Matrices{matrix({{100}}), matrix({{10}}), matrix({{2}})}, description);
      stub->calls = calls;
      return stub;
    };
  }

  std::shared_ptr<LinearStub::Calls> calls = std::make_shared<LinearStub::Calls>();
  ElementOptions options;
};

TEST_F(OpenFrescoElement, ASpecimenMovesOnceInAStepOfAlphaOs) {
  Element element(factory(false), options);
  element.set_trial(Motion::at_rest(1), 0.0);
  for (const double time : {0.01, 0.02}) {
    element.set_trial({{time}, {1.0}, {0.0}}, time);
    EXPECT_EQ(element.tangent_stiffness().diagonal(), Vector{100});
    EXPECT_EQ(element.damping().diagonal(), Vector{10});
    EXPECT_DOUBLE_EQ(element.force()[0], 100 * time) << "the client adds the rest";
    element.set_trial({{time}, {1.1}, {20.0}}, time);
    element.commit();
  }
  // The opening of the dynamic stage, at rest, and then one trial a step.
  ASSERT_EQ(calls->trials.size(), 3);
  EXPECT_EQ(calls->trials[0].motion, Motion::at_rest(1));
  EXPECT_EQ(calls->trials[2].time_step, 0.01);
  EXPECT_TRUE(calls->trials[2].final);
  EXPECT_EQ(calls->commits, 3);
}

TEST_F(OpenFrescoElement, ASpecimenRefusesASecondDisplacementBeforeACommit) {
  Element element(factory(false), options);
  element.set_trial({{0.1}, {0.0}, {0.0}}, 1.0);
  element.force();
  EXPECT_THAT(message_of(
                  [&] {
                    element.set_trial({{0.2}, {0.0}, {0.0}}, 1.0);
                  },
                  ErrorKind::safety),
              HasSubstr("second, different displacement"));
  EXPECT_EQ(calls->trials.size(), 1);
}

TEST_F(OpenFrescoElement, AFailedStepLeavesTheCommittedForce) {
  Element element(factory(true), options);
  const Motion kept{{0.1}, {0.0}, {0.0}};
  element.set_trial(kept, 1.0);
  element.commit();
  element.set_trial({{std::nan("")}, {0.0}, {0.0}}, 2.0);
  EXPECT_TRUE(std::isnan(element.force()[0]));
  element.set_trial({{5.0}, {0.0}, {0.0}}, 2.0);
  EXPECT_EQ(element.force()[0], 500.0);
  element.set_trial(kept, 1.0);
  EXPECT_EQ(element.force()[0], 10.0);
  EXPECT_EQ(calls->commits, 1);
}

TEST_F(OpenFrescoElement, ANodeIsSparedThePredictorOfCentralDifference) {
  Element element(factory(true), options);
  const Motion last{{0.1}, {0.2}, {0.3}};
  element.set_trial(last, 0.01);
  element.commit();
  element.set_trial({{0.1}, {-5.0}, {-1000.0}}, 0.02);
  EXPECT_DOUBLE_EQ(element.force()[0], 10.0);
  EXPECT_EQ(calls->trials.back().motion, last);
}

TEST_F(OpenFrescoElement, TimeStartsAgainAfterTheStaticSteps) {
  for (const double first : {0.005, 1.005}) {
    Element element(factory(true), options);
    element.set_trial({{0.1}, {0.0}, {0.0}}, 1.0);
    element.commit();
    EXPECT_EQ(calls->trials.back().stage, Stage::statics);
    element.set_trial({{0.1}, {0.2}, {0.0}}, first);
    element.commit();
    EXPECT_NEAR(calls->trials.back().time, 0.005, 1e-12);
    EXPECT_NEAR(calls->trials.back().time_step, 0.005, 1e-12);
  }
}

TEST_F(OpenFrescoElement, OptionsMustGiveWhatTheProtocolCannot) {
  Description node = chain_of(1);
  node.inputs = {{"voltage", "V"}};
  const auto refusal = [&](const ElementRequest& request) {
    return message_of([&] { request.resolve(node); });
  };
  EXPECT_THAT(refusal({}), HasSubstr("--input voltage=VALUE"));
  EXPECT_THAT(refusal({.inputs = {"voltge=1"}}), HasSubstr("voltage"));
  EXPECT_THAT(refusal({.inputs = {"voltage"}}), HasSubstr("NAME=VALUE"));
  EXPECT_THAT(refusal({.units = "kip"}), HasSubstr("a force and a length"));
  const ElementOptions read =
      ElementRequest{.units = "mm,kN", .inputs = {"voltage=2"}}.resolve(node);
  EXPECT_EQ(read.inputs, Vector{2.0});
  EXPECT_EQ(read.units.force, 1000.0);
}

class OpenFrescoServer : public OpenFrescoElement {
 protected:
  void listen(bool can_revert) {
    server.emplace(factory(can_revert), options, Address{"127.0.0.1", 0});
    serving = std::async(std::launch::async, [this] {
      return server->serve_until([this](const auto& now) { return is_over || now.finished > 0; });
    });
  }
  void TearDown() override { is_over = true; }

  std::unique_ptr<Substructure> client(const std::string& keys) const {
    return read_openfresco_node(Field::read(scratch.write(
        "node.toml", "kind = 'openfresco'\npoint = { name = 'a', dofs = 'ux' }\n" + keys)))();
  }

  Scratch scratch;
  std::atomic<bool> is_over = false;
  std::optional<ElementServer> server;
  std::future<ElementServer::Tally> serving;
};

TEST_F(OpenFrescoServer, AnswersSeamsOwnClientAsTheNodeWouldInAnyUnits) {
  options.units = ConsistentUnits::parse("kip,in");
  listen(false);
  const auto node = client("units = { length = 'in', force = 'kip' }\naddress = '" +
                           server->address().text() + "'");
  EXPECT_DOUBLE_EQ(node->start({}).step.mass.diagonal()[0], 2.0);
  const Command command{.time = 0.01, .time_step = 0.01, .motion = {{0.1}, {0.2}, {0.3}}};
  node->ask(command);
  EXPECT_NEAR(node->answer().force[0], 10.0 + 2.0 + 0.6, 1e-12);
  node->commit(command.motion);
  node->stop();
  EXPECT_EQ(serving.get().failed, 0);
  EXPECT_NEAR(calls->trials.back().motion.displacement[0], 0.1, 1e-15);
  EXPECT_EQ(calls->stops, 1);
}

TEST_F(OpenFrescoServer, TakesFramesInPiecesAndAfterARefusalAnswersNaN) {
  listen(false);
  TcpConnection connection = TcpConnection::dial(server->address(), 60.0);
  const Header header = Header::fitting({1, 1, 1, 0, 1}, {0, 0, 0, 1, 0});
  connection.write(header.encode(), 60.0);
  const auto force_at = [&](double displacement) {
    Frame frame(header);
    frame.trial(Quantity::displacement)[0] = displacement;
    for (const Code code : {Code::set_trial, Code::get_force}) {
      frame.set_code(code);
      connection.write(frame.bytes().first(11), 60.0);
      connection.write(frame.bytes().subspan(11), 60.0);
    }
    connection.read(frame.bytes(), 60.0);
    return frame.returned(Quantity::force)[0];
  };
  EXPECT_EQ(force_at(0.1), 10.0);
  EXPECT_TRUE(std::isnan(force_at(0.2)));
  EXPECT_TRUE(std::isnan(force_at(0.1)));
  is_over = true;
  EXPECT_EQ(serving.get().failed, 1);
  EXPECT_EQ(calls->trials.size(), 1);
  EXPECT_EQ(calls->stops, 1);
}

TEST_F(OpenFrescoServer, HangsUpOnAnotherProtocol) {
  listen(true);
  TcpConnection connection = TcpConnection::dial(server->address(), 60.0);
  connection.write(std::string(44, 'x'), 60.0);
  EXPECT_EQ(serving.get().failed, 1);
  EXPECT_EQ(calls->stops, 0) << "no substructure was made";
}

TEST_F(OpenFrescoServer, TheClientNamesAPeerThatIsSilentOrAbsent) {
  std::optional<TcpListener> silent(Address{"127.0.0.1", 0});
  const std::string address = silent->address().text();
  const auto failure = [&] {
    return message_of([&] { client("timeout = 0.3\naddress = '" + address + "'")->start({}); },
                      ErrorKind::connection);
  };
  EXPECT_THAT(failure(), HasSubstr(address + " has not answered"));
  silent.reset();
  EXPECT_THAT(failure(), HasSubstr("Cannot connect to " + address));
}

}  // namespace
}  // namespace seam::testing
