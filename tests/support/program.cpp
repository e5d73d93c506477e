#include "tests/support/program.hpp"

#include "core/child_process.hpp"

namespace seam::testing {

std::string seam_program() { return this_program().parent_path() / "seam"; }

Outcome run_program(const std::vector<std::string>& command, const std::filesystem::path& folder) {
  const Scratch streams;
  ChildProcess child({command, folder, streams / "output", streams / "errors"});
  const std::optional<int> status = child.wait(240.0);
  EXPECT_TRUE(status) << command[0] << " did not end";
  return {status.value_or(-1), read_text(streams / "output"), read_text(streams / "errors")};
}

Outcome run_seam(std::vector<std::string> arguments, const std::filesystem::path& folder) {
  arguments.insert(arguments.begin(), seam_program());
  return run_program(arguments, folder);
}

}  // namespace seam::testing
