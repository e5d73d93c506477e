#include <csignal>
#include <fstream>

#include "core/child_process.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/program.hpp"
#include "tests/transport/doubles.hpp"

namespace seam::testing {
namespace {

const char* const spring = "kind = 'spring'\nlaw = 'bilinear'\nstiffness = 4e4\nyield_force = 500";

/// `seam serve` on a free port.
struct Served {
  explicit Served(const std::string& file)
      : process({{seam_program(), "serve", file, "--listen", "127.0.0.1:0", "--quiet"}}),
        address(process.read_line(60.0).value()) {}

  ChildProcess process;
  std::string address;
};

class Serve : public ::testing::Test {
 protected:
  /// A mass on two springs that share a node, and on one that has its own.
  std::string experiment(double duration, double deadline = 60.0) const {
    std::string text = fmt::format("[analysis]\nstep = 0.01\nduration = {}\n", duration);
    text += "[[point]]\nname = 'top'\ndofs = ['ux']\nmass = 1000\ninitial_velocity = 0.5\n";
    for (const auto& [name, file] : {std::pair{"left", pair}, {"right", pair}, {"brace", single}}) {
      text +=
          fmt::format("[[substructure]]\nname = '{}'\npoints = ['top']\nfile = '{}'\n", name, file);
      text += fmt::format("deadline = {}\n", deadline);
    }
    return scratch.write("experiment.toml", text);
  }

  /// Starts a run that would last for hours, and returns once it has written results.
  std::unique_ptr<ChildProcess> start_long_run(double deadline = 60.0) const {
    auto run = std::make_unique<ChildProcess>(ChildProcess::Options{
        .command = {seam_program(), "run", experiment(1e6, deadline), "--out", scratch / "run"},
        .output = scratch / "output",
        .errors = scratch / "errors"});
    EXPECT_TRUE(eventually([&] {
      std::error_code absent;
      return std::filesystem::file_size(scratch / "run/response.csv", absent) > 5000 && !absent;
    }));
    return run;
  }

  const Scratch scratch;
  const std::string pair = scratch.write("pair.toml", spring);
  const std::string single = scratch.write("single.toml", spring);
};

/// The state and the parent of a process. 'Z' stands for one that has ended.
std::pair<char, int> status_of(const std::filesystem::path& process) {
  std::string id, name;
  std::pair status{'Z', 0};
  std::ifstream(process / "stat") >> id >> name >> status.first >> status.second;
  return status;
}

/// The nodes that `run` has started, by the names of their files.
std::map<std::string, int> nodes_of(const ChildProcess& run) {
  std::map<std::string, int> nodes;
  for (const auto& process : std::filesystem::directory_iterator("/proc")) {
    if (status_of(process).second != run.id()) continue;
    std::ifstream words(process.path() / "cmdline");
    std::string file;
    for (int i = 0; i < 3; ++i) std::getline(words, file, '\0');
    nodes[std::filesystem::path(file).stem()] = std::stoi(process.path().filename());
  }
  EXPECT_EQ(nodes.size(), 2);
  return nodes;
}

bool all_end(const std::map<std::string, int>& nodes) {
  return std::ranges::all_of(nodes, [](const auto& node) {
    return eventually([&] { return status_of(fmt::format("/proc/{}", node.second)).first == 'Z'; });
  });
}

TEST_F(Serve, StartedServedAndEmbeddedNodesGiveIdenticalResults) {
  const std::string file = experiment(5.0);
  const Served node(single);
  EXPECT_EQ(run_seam({"run", file, "--out", scratch / "a", "--embedded"}).status, 0);
  EXPECT_EQ(run_seam({"run", file, "--out", scratch / "b"}).status, 0);
  EXPECT_EQ(run_seam({"run", file, "--out", scratch / "c", "--node", "left=" + node.address,
                      "--node", "brace=" + node.address})
                .status,
            0);

  const std::string expected = read_text(scratch / "a/response.csv");
  EXPECT_EQ(std::ranges::count(expected, '\n'), 502);
  EXPECT_TRUE(read_text(scratch / "b/response.csv") == expected);
  EXPECT_TRUE(read_text(scratch / "c/response.csv") == expected);
}

TEST_F(Serve, EndsCleanlyOnASignalWithARunOpen) {
  for (const int signal : {SIGINT, SIGTERM}) {
    Served node(single);
    const auto parts = open_at(node.address);
    node.process.signal(signal);
    EXPECT_EQ(node.process.wait(60.0), 0);
  }
}

TEST_F(Serve, RefusesAPortInUse) {
  const Served node(single);
  const Outcome second = run_seam({"serve", single, "--listen", node.address});
  EXPECT_EQ(second.status, 1);
  EXPECT_THAT(second.errors, AllOf(HasSubstr(node.address), HasSubstr("in use")));
}

TEST_F(Serve, RefusesBadInputBeforeItListens) {
  const std::string misspelt = scratch.write("bad.toml", "kind = 'spring'\nstifness = 1");
  for (const auto& [file, address, expected] :
       {std::tuple{single, "0.0.0.0:0", "not a loopback address"},
        {single, "7410", "expected HOST:PORT"},
        {misspelt, "127.0.0.1:0", "bad.toml:2"}}) {
    const Outcome outcome = run_seam({"serve", file, "--listen", address});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_EQ(outcome.output, "");
    EXPECT_THAT(outcome.errors, HasSubstr(expected));
  }
}

TEST_F(Serve, NodesDoNotOutliveACoordinatorThatIsKilled) {
  const auto run = start_long_run();
  const auto nodes = nodes_of(*run);
  run->signal(SIGKILL);
  EXPECT_TRUE(all_end(nodes));
}

TEST_F(Serve, CtrlCReachesTheCoordinatorAlone) {
  const auto run = start_long_run();
  const auto nodes = nodes_of(*run);
  for (const auto& node : nodes) EXPECT_NE(getpgid(node.second), run->id());
  kill(-run->id(), SIGINT);
  EXPECT_EQ(run->wait(60.0), 1);
  EXPECT_THAT(read_text(scratch / "run/summary.json"), HasSubstr("\"stopped\""));
  EXPECT_TRUE(all_end(nodes));
}

TEST_F(Serve, ANodeThatDiesIsNamed) {
  const auto run = start_long_run();
  kill(nodes_of(*run).at("single"), SIGKILL);
  EXPECT_EQ(run->wait(30.0), 1);
  EXPECT_THAT(read_text(scratch / "errors"), AllOf(HasSubstr("'brace'"), HasSubstr("died")));
}

TEST_F(Serve, ANodeThatFreezesIsNamedAndEnded) {
  const auto run = start_long_run(2.0);
  const auto nodes = nodes_of(*run);
  kill(nodes.at("single"), SIGSTOP);
  EXPECT_EQ(run->wait(60.0), 1);
  EXPECT_THAT(read_text(scratch / "errors"), AllOf(HasSubstr("'brace'"), HasSubstr("of 2 s")));
  EXPECT_TRUE(all_end(nodes));
}

}  // namespace
}  // namespace seam::testing
