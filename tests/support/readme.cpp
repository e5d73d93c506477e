#include "tests/support/readme.hpp"

namespace seam::testing {

Outcome run_readme(const std::string& example, const Scratch& scratch) {
  namespace fs = std::filesystem;
  const std::string readme = read_text(source_folder() / "examples" / example / "README.md");
  const std::string opening = "```sh\n";
  const std::size_t start = readme.find(opening);
  if (start == std::string::npos) return {.errors = "The README has no sh block."};
  const std::string rest = readme.substr(start + opening.size());

  fs::copy(source_folder() / "examples", scratch / "examples", fs::copy_options::recursive);
  fs::create_directories(scratch / "build/bin");
  fs::create_symlink(seam_program(), scratch / "build/bin/seam");
  return run_program({"bash", "-ec", rest.substr(0, rest.find("```"))}, scratch.path());
}

}  // namespace seam::testing
