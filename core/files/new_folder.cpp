#include "core/files/new_folder.hpp"

#include <fmt/chrono.h>

#include "core/error.hpp"

namespace seam {

bool make_folder(const std::filesystem::path& folder) {
  std::error_code failure;
  const bool is_new = std::filesystem::create_directories(folder, failure);
  if (failure) {
    throw Error(failure == std::errc::no_space_on_device ? ErrorKind::system : ErrorKind::input,
                "Cannot make the folder {}: {}. Choose another.", folder.string(),
                failure.message());
  }
  return is_new;
}

std::filesystem::path make_dated_folder(const std::filesystem::path& parent,
                                        const std::string& name) {
  const std::string stem = parent / fmt::format("{}-{}", name, time_stamp());
  std::filesystem::path folder = stem;
  for (int copy = 2; !make_folder(folder); ++copy) folder = fmt::format("{}-{}", stem, copy);
  return folder;
}

std::string time_stamp() {
  return fmt::format("{:%Y%m%d-%H%M%S}", fmt::localtime(std::time(nullptr)));
}

}  // namespace seam
