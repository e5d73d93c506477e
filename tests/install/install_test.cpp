#include <algorithm>
#include <csignal>
#include <set>

#include <gmock/gmock.h>

#include "core/child_process.hpp"
#include "core/files/table.hpp"
#include "tests/support/program.hpp"

namespace seam::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pointwise;

/// Seam installed in one folder and then moved to another, with a space in its name.
class Installation : public ::testing::Test {
 protected:
  void SetUp() override {
    const fs::path build = fs::path(seam_program()).parent_path().parent_path();
    succeed({"cmake", "--install", build, "--prefix", scratch_ / "first"});
    fs::rename(scratch_ / "first", prefix_);
  }

  void succeed(const std::vector<std::string>& command) const {
    const Outcome outcome = run_program(command, scratch_.path());
    ASSERT_EQ(outcome.status, 0) << outcome.output << outcome.errors;
  }

  std::vector<std::string> names_in(const std::string& folder) const {
    std::set<std::string> names;
    for (const auto& entry : fs::directory_iterator(prefix_ / folder))
      names.insert(entry.path().filename());
    return {names.begin(), names.end()};
  }

  const Scratch scratch_;
  const fs::path prefix_ = scratch_ / "moved here";
  const fs::path seam_ = prefix_ / "bin/seam";
  const fs::path examples_ = prefix_ / "share/seam/examples";
};

TEST_F(Installation, KeepsToFoldersOfItsOwnName) {
  EXPECT_THAT(names_in("bin"), ElementsAre("seam"));
  EXPECT_THAT(names_in("include"), ElementsAre("seam"));
  EXPECT_THAT(names_in("share"), ElementsAre("seam"));
  EXPECT_THAT(names_in("lib/python3/dist-packages"), ElementsAre("seam"));
}

TEST_F(Installation, HoldsTheProtocolAndThePythonPackage) {
  succeed({"protoc", "-I", prefix_ / "share/seam/proto", "--cpp_out=.", "seam/v1/node.proto"});
  succeed({"env", "PYTHONPATH=" + (prefix_ / "lib/python3/dist-packages").string(),
           "/usr/bin/python3", "-c", "from seam import Node, serve"});
  EXPECT_THAT(names_in("lib/python3/dist-packages/seam"), ::testing::Contains("_numbers.so"));
}

TEST_F(Installation, AnOutsideProjectBuildsANodeThatAnswersAsTheBuiltInColumn) {
  scratch_.write("core/error.hpp", "#error The project's own header was taken for Seam's.\n");
  succeed({"cmake", "-G", "Ninja", "-S", examples_ / "cpp-node", "-B", "node",
           "-DCMAKE_PREFIX_PATH=" + prefix_.string(),
           "-DCMAKE_CXX_FLAGS=-Wall -Werror -I" + scratch_.path().string()});
  succeed({"cmake", "--build", "node"});
  ASSERT_FALSE(HasFailure());
  const std::string column = scratch_ / "node/column";

  const Outcome misspelt = run_program({column, "--lisen", "127.0.0.1:0"});
  EXPECT_EQ(misspelt.status, 2);
  EXPECT_THAT(misspelt.errors, HasSubstr("--listen"));

  succeed({seam_, "certs", "new", "certs", "coordinator", "lab"});
  ChildProcess node(
      {{column, "--listen", "127.0.0.1:0", "--certs", "certs/lab", "--admit", "coordinator"},
       scratch_.path()});
  const std::string address = "lab@" + node.read_line(60.0).value_or("");
  const std::string experiment = examples_ / "two-column/experiment.toml";
  succeed({seam_, "check", address, "--contract", "--certs", "certs/coordinator"});
  succeed({seam_, "run", experiment, "--duration", "8", "--embedded", "--out", "inside"});
  succeed({seam_, "run", experiment, "--duration", "8", "--embedded", "--out", "outside", "--node",
           "left_column=" + address, "--certs", "certs/coordinator"});
  node.signal(SIGTERM);
  EXPECT_EQ(node.wait(60.0), 0);

  const auto force_in = [&](const std::string& run) {
    return read_table(scratch_ / (run + "/response.csv")).at("left_column_left_ux_force").values;
  };
  // Two forms of one law differ by rounding alone. The column yields at 7000 N.
  const std::vector<double> force = force_in("outside");
  EXPECT_THAT(force, Pointwise(DoubleNear(1e-6), force_in("inside")));
  EXPECT_GT(std::ranges::max(force), 7000.0);
}

}  // namespace
}  // namespace seam::testing
