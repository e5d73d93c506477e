#pragma once

#include <filesystem>

#include <fmt/core.h>

namespace seam {

/// Also by a link that leads nowhere.
inline bool is_taken(const std::filesystem::path& name) { return exists(symlink_status(name)); }

/// `wanted` or, if that is taken, the same with a number before its extension.
inline std::filesystem::path free_name(const std::filesystem::path& wanted) {
  std::filesystem::path name = wanted;
  for (int copy = 2; is_taken(name); ++copy) {
    name.replace_filename(
        fmt::format("{}-{}{}", wanted.stem().string(), copy, wanted.extension().string()));
  }
  return name;
}

}  // namespace seam
