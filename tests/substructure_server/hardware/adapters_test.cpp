#include "substructure_server/hardware/adapters/adapters.hpp"

#include <cstring>
#include <future>

#include "core/names.hpp"
#include "substructure_server/labview/substructure_site.hpp"
#include "substructure_server/udp.hpp"
#include "tests/substructure_server/hardware/fake_rig.hpp"

namespace seam::testing {
namespace {

constexpr double patience = 60.0;

/// An actuator, one in force control, an input and an output.
std::unique_ptr<lab::Controller> connect(const std::string& protocol, const Address& address,
                                         double timeout) {
  const lab::LabSettings settings = lab_settings(fmt::format(
      R"(controller = {{ protocol = '{}', address = '{}', timeout = {}, rate = 1000 }}
         setup = {{ kind = 'one-actuator' }}
         actuator = [{{ name = 'a', stroke = 1, force = 9 }}, {{ name = 'b', stroke = 1, force = 9, load = 1 }}]
         input = {{ name = 'v', range = 5, slot = 'rz' }}
         output = {{ name = 'gauge' }})",
      protocol, address.text(), timeout));
  return lab::adapters()[*find_name(names_of(lab::adapters()), protocol)].connect(settings);
}

/// The far end of a TCP adapter, written byte by byte as the protocols' descriptions give them.
class TcpAdapter : public ::testing::Test {
 protected:
  /// Begins one move of the adapter's, on another thread.
  void move(const std::string& protocol, double timeout = patience) {
    result = std::async(std::launch::async, [=, this] {
      lab::Reading reading{Vector(2), Vector(2), Vector(1)};
      connect(protocol, listener.address(), timeout)->move({{0.25, -3.0}, {2.0}}, reading);
      return reading;
    });
    peer = listener.accept(patience);
  }

  std::string receive(std::size_t size) {
    std::string bytes(size, '\0');
    peer->read(bytes, patience);
    return bytes;
  }
  void expect(const std::string& bytes) { ASSERT_EQ(receive(bytes.size()), bytes); }
  void send(const std::string& bytes) { peer->write(bytes, patience); }
  void send_in_bits(const std::string& bytes, std::size_t bit) {
    for (std::size_t i = 0; i < bytes.size(); i += bit) {
      send(bytes.substr(i, bit));
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }
  std::string failure() {
    return message_of([&] { result.get(); }, ErrorKind::connection);
  }

  void expect_the_reading() {
    const lab::Reading reading = result.get();
    EXPECT_EQ(reading.displacement, (Vector{0.125, 0.5}));
    EXPECT_EQ(reading.force, (Vector{8.0, -3.0}));
    EXPECT_EQ(reading.outputs, Vector{7.0});
  }

  /// Up to the request for the reading. The first replies all come at once.
  void open_labview(double timeout = patience) {
    move("labview", timeout);
    send("OK\t0\tOpen\nOK\t0\tSet\r\n\nOK\t0\tseam1\tProposed\nOK\t0\tseam1\tDone\n");
    expect(
        "open-session\tSeam\nset-parameter\tseam0\tnstep\t1\n"
        "propose\tseam1\tMDL-00-01\tx\tdisplacement\t0.25\ty\tforce\t-3\tz\trotation\t2\n"
        "execute\tseam1\nget-control-point\tseam1\tMDL-00-01\n");
  }

  static std::string frame(Vector values) {
    values.resize(256);
    return {reinterpret_cast<const char*>(values.data()), 2048};
  }

  void open_generic(double timeout = patience) {
    move("generic-tcp", timeout);
    const std::int32_t header[] = {1, 0, 0, 2, 0, 2, 0, 0, 3, 0, 256};
    expect({reinterpret_cast<const char*>(header), sizeof header});
    expect(frame({3, 0.25, -3, 2}) + frame({6, 0.25, -3, 2}));
  }

  TcpListener listener{{"127.0.0.1", 0}};
  std::future<lab::Reading> result;
  std::optional<TcpConnection> peer;
};

TEST_F(TcpAdapter, LabviewTakesRepliesThatAreJoinedSplitAndLate) {
  open_labview();
  std::this_thread::sleep_for(std::chrono::milliseconds(120));
  send_in_bits(
      "OK\t0\tseam1\tMDL-00-01\tz\tdisplacement\t7\tx\tforce\t+8.0E+00\ty\tforce\t-3\t"
      "X\tDisplacement\t1.2500000000E-01\ty\tdisplacement\t.5\n",
      7);
  expect_the_reading();
  expect("close-session\tSeam\n");
}

TEST_F(TcpAdapter, LabviewRefusesWhatIsMalformed) {
  const std::vector<std::pair<std::string, std::string>> replies = {
      {"NOTOK\t0\tseam1\tPump off\n", "Pump off"},
      {"OK\t0\tseam0\tMDL-00-01\tx\tdisplacement\t1\n", "seam0"},
      {"OK\t0\tseam1\tMDL-00-01\tx\tdisplacement\t1\n", "0 values for 'x force'"},
      {"OK\t0\tseam1\tMDL-00-01\tx\tdisplacement\t1,5\n", "decimal point"},
      {"OK\t0\tseam1\tMDL-00-01\tx\tdisplacement\tNaN\n", "finite"},
      {"OK\t0\tseam1\tMDL-00-01\tx\n", "needs a kind"},
      {std::string(70000, 'x'), "64 kB"},
  };
  for (const auto& [reply, message] : replies) {
    open_labview();
    send(reply);
    EXPECT_THAT(failure(), HasSubstr(message));
  }
}

TEST_F(TcpAdapter, SilenceOrAClosedConnectionEndsTheWait) {
  for (const char* protocol : {"labview", "generic-tcp"}) {
    move(protocol, 0.2);
    EXPECT_THAT(failure(), HasSubstr("0.2 s"));
    move(protocol);
    peer.reset();
    EXPECT_THAT(failure(), HasSubstr("onnection"));
  }
}

TEST_F(TcpAdapter, GenericTcpTakesAFrameThatIsSplitAndLate) {
  open_generic();
  std::this_thread::sleep_for(std::chrono::milliseconds(120));
  send_in_bits(frame({0.125, 0.5, 8, -3, 7}), 301);
  expect_the_reading();
  expect(frame({99, 0.25, -3, 2}));
}

TEST_F(TcpAdapter, GenericTcpSendsNoMoveAfterFramesThatCameJoined) {
  const auto controller = connect("generic-tcp", listener.address(), patience);
  peer = listener.accept(patience);
  lab::Reading reading{Vector(2), Vector(2), Vector(1)};
  auto first = std::async(std::launch::async, [&] { controller->read(reading); });
  receive(44 + 2048);
  send(frame({1}) + frame({2}));
  first.get();
  EXPECT_THAT(message_of(
                  [&] {
                    controller->move({{0, 0}, {0}}, reading);
                  },
                  ErrorKind::connection),
              HasSubstr("more than it was asked for"));
}

class UdpAdapter : public ::testing::Test {
 protected:
  void move(double timeout = patience) {
    result = std::async(std::launch::async, [=, this] {
      lab::Reading reading{Vector(2), Vector(2), Vector(1)};
      connect("udp", target.address(), timeout)->move({{0.25, -3.0}, {2.0}}, reading);
      return reading.force[0];
    });
  }
  /// The number of the next request that is a move, or that is not.
  double receive(bool is_move) {
    for (Vector request(6);;) {
      const auto datagram = target.receive(patience).value();
      EXPECT_EQ(datagram.size(), 48);
      std::memcpy(request.data(), datagram.data(), 48);
      EXPECT_EQ(request, (Vector{1, request[1], request[2], 0.25, -3, 2}));
      if ((request[2] == 1.0) == is_move) return request[1];
      EXPECT_TRUE(is_move) << "a move came twice";
    }
  }
  void send(const Vector& values) {
    target.send({reinterpret_cast<const char*>(values.data()), 8 * values.size()});
  }
  void reply(double sequence, double last_move, double force) {
    send({1, sequence, last_move, 0, 0, 0, force, 0, 0});
  }

  UdpSocket target{{"127.0.0.1", 0}, UdpSocket::Role::server};
  std::future<double> result;
};

TEST_F(UdpAdapter, AMoveWhoseReplyIsLostIsNotSentAgain) {
  move();
  const double moved = receive(/*is_move=*/true);
  const double asked = receive(/*is_move=*/false);
  reply(moved - 1, moved - 1, 1.0);  // A straggler.
  reply(asked, moved, 8.0);
  EXPECT_EQ(result.get(), 8.0);
}

TEST_F(UdpAdapter, AMoveThatNeverArrivedIsSentAnewUnderAHigherNumber) {
  move();
  receive(/*is_move=*/true);
  const double asked = receive(/*is_move=*/false);
  reply(asked, 0, 1.0);
  const double again = receive(/*is_move=*/true);
  EXPECT_GT(again, asked);
  reply(again, again, 8.0);
  EXPECT_EQ(result.get(), 8.0);
}

TEST_F(UdpAdapter, AShortDatagramAFaultOrSilenceFails) {
  const auto failure = [&] {
    std::string message = message_of([&] { result.get(); }, ErrorKind::connection);
    while (target.receive(0.01)) continue;
    return message;
  };
  move();
  send({1, receive(true)});
  EXPECT_THAT(failure(), HasSubstr("sent 16 bytes"));
  move();
  const double moved = receive(true);
  send({1, moved, moved, 4, 0, 0, 0, 0, 0});
  EXPECT_THAT(failure(), HasSubstr("fault 4"));
  move(0.1);
  EXPECT_THAT(failure(), HasSubstr("within 0.1 s"));
}

TEST_F(TcpAdapter, AHoldEndsWhenItsClientHasGone) {
  peer = TcpConnection::dial(listener.address(), patience);
  const TcpConnection client = listener.accept(patience).value();
  const HoldingListener watch = client.end_holds_when_closed();
  report_holding("tripped");
  peer.reset();
  const auto hold = [] {
    for (int i = 0; i < 10'000'000; ++i) report_holding("tripped");
  };
  EXPECT_THAT(message_of(hold, ErrorKind::connection), HasSubstr("closed"));
}

TEST_F(TcpAdapter, TheLabviewServerAnswersOpenFrescoAndUiSimcor) {
  LinearStub stub({matrix({{2000, -1000}, {-1000, 1000}})});
  stub.calls = std::make_shared<LinearStub::Calls>();
  peer = TcpConnection::dial(listener.address(), patience);
  auto served = std::async(std::launch::async, [&] {
    labview::serve_substructure(listener.accept(patience).value(),
                                [&] { return std::make_unique<LinearStub>(stub); },
                                {ConsistentUnits::parse("kN,m")});
  });
  send_in_bits(
      "open-session\tOpenFresco\nset-parameter\tOPFTransaction\tnstep\t1\n"
      "propose\tT1\tMDL-00-01\tx\tdisplacement\t5.0000000000E-01\tcontrol-"
      "point\tCPNode02\tx\tdisplacement\t2\n"
      "execute\tT1\nget-control-point\tT1\tMDL-00-01\tMDL-00-01\n",
      50);
  expect(
      "OK\t0\tDone.\nOK\t0\tDone.\nOK\t0\tT1\tDone.\nOK\t0\tT1\tDone.\n"
      "OK\t0\tT1\tMDL-00-01\tx\tdisplacement\t0.5\tx\tforce\t-1\n"
      "OK\t0\tT1\tMDL-00-01\tx\tdisplacement\t2\tx\tforce\t1.5\n");
  send("execute\tT1\n");
  expect("NOTOK\t0\tT1\tNothing is proposed.\n");
  send(
      "propose\tt[1 0 0]\tA\tx\tdisplacement\t1\tB\tx\tdisplacement\t1\nexecute\tt[1 0 0]\n"
      "get-control-point\tdummy\tB\nclose-session\tdummy\n");
  expect(
      "OK\t0\tt[1 0 0]\tDone.\nOK\t0\tt[1 0 "
      "0]\tDone.\nOK\t0\tdummy\tB\tx\tdisplacement\t1\tx\tforce\t0\nOK\t0\tDone.\n");
  served.get();
  EXPECT_EQ(stub.calls->commits, 2);
  EXPECT_EQ(stub.calls->stops, 1);
}

}  // namespace
}  // namespace seam::testing
