#pragma once

#include <string>
#include <vector>

#include "tests/support/paths.hpp"

namespace seam::testing {

struct Outcome {
  int status = -1;
  std::string output;
  std::string errors;
};

/// The built `seam` program.
std::string seam_program();

/// Runs a command to its end, in `folder` if one is given. Fails the test if it hangs.
Outcome run_program(const std::vector<std::string>& command,
                    const std::filesystem::path& folder = {});
Outcome run_seam(std::vector<std::string> arguments, const std::filesystem::path& folder = {});

}  // namespace seam::testing
