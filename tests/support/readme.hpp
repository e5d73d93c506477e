#pragma once

#include <string>

#include "tests/support/program.hpp"

namespace seam::testing {

/// Runs the first `sh` block of examples/NAME/README.md word for word, in `scratch`, which is made
/// to look like a built checkout. The first command that fails ends it.
Outcome run_readme(const std::string& example, const Scratch& scratch);

}  // namespace seam::testing
