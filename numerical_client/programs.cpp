#include "numerical_client/programs.hpp"

#include <cstdlib>
#include <sstream>

#include <unistd.h>

namespace seam {

bool is_program(const std::filesystem::path& file) {
  std::error_code ignored;
  return access(file.c_str(), X_OK) == 0 && std::filesystem::is_regular_file(file, ignored);
}

std::vector<std::filesystem::path> programs_in_path(const std::filesystem::path& name) {
  const char* path = std::getenv("PATH");
  std::istringstream folders(path == nullptr ? "" : path);
  std::vector<std::filesystem::path> programs;
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (is_program(folder / name)) programs.push_back(std::filesystem::absolute(folder / name));
  }
  return programs;
}

}  // namespace seam
