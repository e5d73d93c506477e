#include <csignal>
#include <cstdlib>
#include <mutex>

#include <arpa/inet.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <unistd.h>

#include "core/interrupt.hpp"
#include "proto/grpc/health/v1/health.grpc.pb.h"
#include "tests/support/errors.hpp"
#include "tests/support/program.hpp"
#include "tests/transport/doubles.hpp"
#include "tests/transport/relay.hpp"
#include "tests/transport/wire.hpp"

namespace seam::testing {
namespace {

using namespace std::chrono_literals;

struct GrpcServer {
  explicit GrpcServer(grpc::Service& service) {
    int port = 0;
    server = grpc::ServerBuilder()
                 .AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port)
                 .RegisterService(&service)
                 .BuildAndStart();
    address = "127.0.0.1:" + std::to_string(port);
  }

  std::unique_ptr<grpc::Server> server;
  std::string address;
};

/// A node written from node.proto alone. It answers each command with the next replies of its
/// script, up to one that is not a Holding, and ends the call when none is left.
class ScriptedNode final : public v1::Node::Service {
 public:
  explicit ScriptedNode(std::vector<std::string> script) : script_(std::move(script)) {}
  const std::string& address() const { return server_.address; }

 private:
  grpc::Status Run(grpc::ServerContext*,
                   grpc::ServerReaderWriter<v1::Reply, v1::Command>* stream) override {
    v1::Command command;
    bool holding = false;
    for (const std::string& text : script_) {
      if (holding) std::this_thread::sleep_for(20ms);
      if (!holding && !stream->Read(&command)) break;
      auto reply = parse<v1::Reply>(text);
      if (reply.number() == 0) reply.set_number(command.number());
      holding = reply.has_holding();
      if (!stream->Write(reply)) break;
    }
    return {grpc::INTERNAL, "The script is over."};
  }

  std::vector<std::string> script_;
  GrpcServer server_{*this};
};

std::string opened_with(const std::string& description) {
  return "opened { protocol_version: 1 description {" + description + "} }";
}

const std::string point = "points { name: 'a' dofs: UX } ";
const std::string opened = opened_with(point);
const std::string started = "declaration {}";

std::string refusal_of(const std::string& address, double deadline = 60.0) {
  return message_of([&] { open_at(address, 1, deadline); }, ErrorKind::connection);
}

/// Serves many springs from node.proto alone, and keeps the number of trials in each command.
class CountingNode final : public v1::Node::Service {
 public:
  const std::string& address() const { return server_.address; }
  std::vector<int> trials() const {
    const std::scoped_lock lock(mutex_);
    return trials_;
  }

 private:
  grpc::Status Run(grpc::ServerContext*,
                   grpc::ServerReaderWriter<v1::Reply, v1::Command>* stream) override {
    for (v1::Command command; stream->Read(&command);) {
      auto reply = parse<v1::Reply>(
          command.has_open() ? opened
          : command.has_start()
              ? "declaration { step { stiffness { rows: 0 columns: 0 values: 1 } } }"
              : "");
      reply.set_number(command.number());
      for (const v1::Trial& trial : command.trials()) {
        reply.add_answers()->add_force(trial.displacement(0));
      }
      const std::scoped_lock lock(mutex_);
      trials_.push_back(command.trials_size());
      stream->Write(reply);
    }
    return grpc::Status::OK;
  }

  mutable std::mutex mutex_;
  std::vector<int> trials_;
  GrpcServer server_{*this};
};

TEST(SharedNode, FortyDampersTakeOneRoundTripAStep) {
  const auto commands_of = [](int steps) {
    const CountingNode node;
    std::string text = fmt::format("analysis = {{ step = 0.01, duration = {} }}\n", steps / 100.0);
    text += "point = { name = 'top', dofs = 'ux', mass = 1, initial_velocity = 1 }\n";
    for (int i = 0; i < 40; ++i) {
      text += fmt::format("[[substructure]]\nname = 'd{}'\npoints = 'top'\naddress = '{}'\n", i,
                          node.address());
    }
    const Scratch scratch;
    const Outcome run = run_seam({"run", scratch.write("e.toml", text), "--out", scratch / "run"});
    EXPECT_EQ(run.status, 0) << run.errors;
    return node.trials();
  };
  // The difference leaves out the commands that begin and end a run.
  const std::vector<int> shorter = commands_of(50);
  const std::vector<int> longer = commands_of(150);
  EXPECT_EQ(longer.size() - shorter.size(), 100);
  EXPECT_EQ(std::ranges::count(longer, 40) - std::ranges::count(shorter, 40), 100);
}

TEST(BadNode, AClosedPortIsNamed) {
  const Port port;
  EXPECT_THAT(refusal_of(port.address()),
              AllOf(HasSubstr("'part'"), HasSubstr(port.address()), HasSubstr("nothing listens")));
}

TEST(BadNode, AWebServerIsNotGrpc) {
  const Port port;
  listen(port.socket, 1);
  const std::jthread server([&] {
    const int peer = accept(port.socket, nullptr, nullptr);
    const std::string page = "HTTP/1.1 400 Bad Request\r\n\r\n";
    send(peer, page.data(), page.size(), MSG_NOSIGNAL);
    close(peer);
  });
  EXPECT_THAT(refusal_of(port.address()), HasSubstr("does not speak gRPC"));
}

TEST(BadNode, ASilentPortTripsTheDeadline) {
  const Port port;
  listen(port.socket, 1);
  EXPECT_THAT(refusal_of(port.address(), 0.2), HasSubstr("as a gRPC server within 0.2 s"));
}

TEST(BadNode, AnotherGrpcServerIsNotASeamNode) {
  grpc::health::v1::Health::Service service;
  EXPECT_THAT(refusal_of(GrpcServer(service).address), HasSubstr("not a Seam node"));
}

TEST(BadNode, AnotherProtocolVersionIsNamed) {
  EXPECT_THAT(refusal_of(ScriptedNode({"opened { protocol_version: 7 }"}).address()),
              HasSubstr("protocol version 7, and this program version 1"));
}

TEST(BadNode, WhateverBreaksTheProtocolIsAnErrorThatSaysWhat) {
  const std::string answered = "answers { force: 1 }";
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases = {
      {{opened_with("points { name: '\\033[2J' dofs: UX }")}, "a control character"},
      {{""}, "did not answer 'open'"},
      {{"number: 5 " + opened}, "command 5 out of turn"},
      {{opened_with("")}, "no points"},
      {{opened_with(point + point)}, "two of its points are named 'a'"},
      {{opened_with("points { name: 'a' }")}, "has no DOFs"},
      {{opened_with("points { name: 'a' dofs: [UX, 6] }")}, "unknown or repeated DOF"},
      {{opened_with("points { name: 'a' dofs: [RZ, RZ] }")}, "unknown or repeated DOF"},
      {{opened_with(point + "outputs {}")}, "one of its outputs has no name"},
      {{opened_with(point + "inputs { name: 'v' default_value: nan }")}, "default of 'v'"},
      {{opened_with(point + "own_mass: [1, 2, 3, 4]")}, "'own_mass' has 4 values"},
      {{opened, "declaration { step { mass { rows: 0 columns: 1 values: 2 } } }"}, "at (0, 1)"},
      {{opened, "declaration { slow { mass { rows: 0 values: 2 } } }"}, "0 columns for its 1"},
      {{opened, started, ""}, "0 answers to 1 trials"},
      {{opened, started, answered + answered}, "2 answers to 1 trials"},
      {{opened, started, "answers { force: [1, 2] }"}, "'force' has 2 values; expected 1"},
      {{opened, started, "answers { force: 1 measured_velocity: 1 }"}, "'measured_velocity'"},
      {{opened, started, "failures { substructure: 1 }"}, "substructure 1 of 1"},
      {{opened, started, answered, "played { force: [1, 2] }"}, "'force' has 2 values"},
      {{opened, started, answered, "played { force: 1 }", "remarks { figures {} }"}, "no name"},
      {{opened, started}, "ended the run: The script is over."},
  };
  for (const auto& entry : cases) {
    const ScriptedNode node(entry.first);
    const auto use = [&] {
      const auto part = std::move(open_at(node.address())[0]);
      part->start({});
      const Command command{.motion = Motion::at_rest(1)};
      part->ask(command);
      part->answer();
      part->commit(command.motion);
      part->play({.motion = command.motion, .ground_acceleration = Vector(3)});
      part->stop();
    };
    EXPECT_THAT(message_of(use, ErrorKind::connection),
                AllOf(HasSubstr(node.address()), HasSubstr(entry.second)));
  }
}

TEST(HoldingNode, MayOutlastTheDeadlineExceptOverStop) {
  const std::string holding = "holding { reason: 'waiting for the operator' }";
  std::vector<std::string> script = {opened};
  script.insert(script.end(), 90, holding);
  script.emplace_back("declaration { step { mass { rows: 0 columns: 0 values: 2 } } }");
  script.insert(script.end(), 10'000, holding);
  const ScriptedNode node(script);
  const auto parts = open_at(node.address(), 1, 1.5);

  EXPECT_EQ(parts[0]->start({}).step.mass.diagonal(), Vector{2.0});
  EXPECT_THAT(message_of([&] { parts[0]->stop(); }, ErrorKind::connection), HasSubstr("deadline"));
}

/// Succeeds by exiting with 0: an interrupt cannot be undone, so it needs a process of its own.
void stop_slowly_after_an_interrupt() {
  std::vector<std::string> script = {opened, started};
  script.insert(script.end(), 40, "holding {}");
  script.emplace_back("remarks { warnings: 'at rest' }");
  const ScriptedNode node(script);
  const auto parts = open_at(node.address());
  parts[0]->start({});
  catch_interrupts();
  std::raise(SIGINT);
  std::_Exit(parts[0]->stop().warnings.size() == 1 ? 0 : 1);
}

TEST(HoldingNode, IsGivenTimeToComeToRestAfterAnInterrupt) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(stop_slowly_after_an_interrupt(), ::testing::ExitedWithCode(0), "");
}

TEST(Dialling, IgnoresProxyVariables) {
  const Port proxy;
  const RatchetNode node;
  setenv("http_proxy", ("http://" + proxy.address()).c_str(), 1);
  setenv("grpc_proxy", ("http://" + proxy.address()).c_str(), 1);
  setenv("no_grpc_proxy", "", 1);
  EXPECT_NO_THROW(node.start());
  for (const char* name : {"http_proxy", "grpc_proxy", "no_grpc_proxy"}) unsetenv(name);
}

TEST(Dialling, RefusesAnAddressOffLoopbackEvenIfItWouldConnect) {
  const RatchetNode node;
  const std::string port = node.server.address().substr(node.server.address().find(':'));
  EXPECT_THAT(message_of([&] { open_at("0.0.0.0" + port); }), HasSubstr("not a loopback address"));
  EXPECT_NO_THROW(open_at("localhost" + port));
}

}  // namespace
}  // namespace seam::testing
