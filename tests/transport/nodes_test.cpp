#include "transport/nodes.hpp"

#include "tests/support/errors.hpp"
#include "tests/support/paths.hpp"
#include "tests/transport/doubles.hpp"
#include "transport/address.hpp"
#include "transport/spin_budget.hpp"

namespace seam::testing {
namespace {

using namespace std::chrono_literals;
using Clock = SpinBudget::Clock;

TEST(Address, IsAHostAndAPort) {
  EXPECT_EQ(Address::parse("localhost:7410"), (Address{"localhost", 7410}));
  EXPECT_EQ(Address::parse("[::1]:0"), (Address{"::1", 0}));
  EXPECT_EQ((Address{"::1", 65535}.text()), "[::1]:65535");
  for (const char* text : {"", "7410", ":7410", "localhost", "localhost:", "localhost:65536",
                           "localhost:-1", "localhost:1x", "::1:7410", "[a]:1", "http://a:1"}) {
    EXPECT_FALSE(Address::parse(text)) << text;
  }
}

TEST(Address, IsJudgedByWhatItResolvesTo) {
  EXPECT_EQ(resolve_loopback("127.1:5").at(0), (Address{"127.0.0.1", 5}));
  EXPECT_EQ(resolve_loopback("[0:0::1]:5").at(0), (Address{"::1", 5}));
  for (const char* text : {"0.0.0.0:0", "0:0", "[::]:0"}) {
    EXPECT_THAT(message_of([&] { resolve_loopback(text); }), HasSubstr("not a loopback address"));
  }
}

TEST(NodeLocation, IsAFileThatExistsOrElseAnAddress) {
  const Scratch scratch;
  const std::string file = scratch.write("damper:1", "");
  EXPECT_EQ(NodeLocation::parse(file).file, file);
  EXPECT_EQ(NodeLocation::parse("localhost:1").address, "localhost:1");
  EXPECT_THAT(message_of([&] { NodeLocation::parse(scratch / "absent.toml"); }),
              AllOf(HasSubstr("absent.toml"), HasSubstr("neither a file")));
}

TEST(OpenNodes, EmbeddedReadsAFileOnceAndKeepsTheOrderOfTheRequests) {
  Probe probe;
  const RatchetNode remote(3);
  int loads = 0;
  const NodeLoader load = [&](const std::filesystem::path& file) -> SubstructureFactory {
    ++loads;
    return [&probe, file] { return std::make_unique<Ratchet>(probe, file == "two" ? 2 : 1); };
  };
  const auto parts = open_nodes({{"a", {"one"}},
                                 {"b", {.address = remote.server.address()}},
                                 {"c", {"two"}},
                                 {"d", {"./one"}}},
                                {.load = load, .embedded = true});

  std::vector<std::size_t> sizes;
  for (const auto& part : parts) sizes.push_back(part->describe().points.size());
  EXPECT_THAT(sizes, ::testing::ElementsAre(1, 3, 2, 1));
  EXPECT_EQ(loads, 2);
}

TEST(OpenNodes, ABadFileIsAnInputErrorThatNamesItsNode) {
  const NodeLoader load = [](const std::filesystem::path& file) -> SubstructureFactory {
    if (file == "bad") throw Error(ErrorKind::input, "bad:3: unknown key.");
    return {};
  };
  EXPECT_EQ(message_of([&] {
              open_nodes({{"a", {"good"}}, {"b", {"bad"}}}, {.load = load});
            }),
            "Node 'b': bad:3: unknown key.");
}

/// The share of 100,000 waits, the i-th of which lasts `wait(i)`, that begin by spinning.
double spinning_share(const std::function<Clock::duration(int)>& wait) {
  SpinBudget budget;
  Clock::time_point now;
  int spins = 0;
  for (int i = 0; i < 100'000; now += wait(i++)) {
    if (!budget.allows_spinning(now)) continue;
    ++spins;
    budget.record(now, now + std::min<Clock::duration>(wait(i), SpinBudget::longest_spin));
  }
  return spins / 1e5;
}

TEST(SpinBudget, SpinsForAPromptPeerDespiteAnOddDelay) {
  EXPECT_EQ(spinning_share([](int i) { return i % 100 == 0 ? 3000us : 20us; }), 1.0);
}

TEST(SpinBudget, SpendsUnderAHundredthOfTheTimeOnASlowPeer) {
  EXPECT_LT(spinning_share([](int) { return 1ms; }) * SpinBudget::longest_spin, 1000us / 100);
}

TEST(SpinBudget, SpinsAgainOnceThePeerIsPrompt) {
  EXPECT_GT(spinning_share([](int i) { return i < 10'000 ? 5000us : 20us; }), 0.85);
}

}  // namespace
}  // namespace seam::testing
