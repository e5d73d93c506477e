#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include <gtest/gtest.h>

namespace seam::testing {

std::filesystem::path source_folder();
/// Other people's records and specimens: SEAM_DATA_DIR, or ../shared/data beside the checkout.
std::filesystem::path data_folder();

/// A folder that is removed with all that it holds.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  const std::filesystem::path& path() const { return path_; }
  std::string operator/(std::string_view name) const { return path_ / name; }
  /// Writes a file and returns its path.
  std::string write(std::string_view name, std::string_view text) const;

 private:
  std::filesystem::path path_;
};

std::string read_text(const std::filesystem::path& file);
bool under_ci();

}  // namespace seam::testing

/// Skips the test when something from outside the project is absent. Under CI=true it fails.
#define SEAM_REQUIRE(present, what)                                  \
  if (!(present)) {                                                  \
    if (seam::testing::under_ci()) FAIL() << (what) << " is absent"; \
    GTEST_SKIP() << (what) << " is absent";                          \
  }

#define SEAM_REQUIRE_DATA()                                           \
  SEAM_REQUIRE(std::filesystem::exists(seam::testing::data_folder()), \
               "The data folder (SEAM_DATA_DIR)")
