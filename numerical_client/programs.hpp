#pragma once

#include <filesystem>
#include <vector>

namespace seam {

bool is_program(const std::filesystem::path& file);

/// Every program of this name in PATH, in order, by its absolute path.
std::vector<std::filesystem::path> programs_in_path(const std::filesystem::path& name);

}  // namespace seam
