#include "tests/support/paths.hpp"

#include <cstdlib>

#include "core/files/text_file.hpp"

namespace seam::testing {

std::filesystem::path source_folder() { return SEAM_SOURCE_DIR; }

std::filesystem::path data_folder() {
  const char* chosen = std::getenv("SEAM_DATA_DIR");
  return (source_folder() / (chosen ? chosen : "../shared/data")).lexically_normal();
}

Scratch::Scratch() {
  std::string pattern = std::filesystem::temp_directory_path() / "seam-test-XXXXXX";
  path_ = mkdtemp(pattern.data());
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string Scratch::write(std::string_view name, std::string_view text) const {
  std::filesystem::create_directories((path_ / name).parent_path());
  write_file(path_ / name, text);
  return *this / name;
}

std::string read_text(const std::filesystem::path& file) { return read_file(file, 1 << 30); }

bool under_ci() {
  const char* value = std::getenv("CI");
  return value != nullptr && std::string_view(value) == "true";
}

}  // namespace seam::testing
