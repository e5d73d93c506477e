#include "console/report/report.hpp"

#include <fstream>

#include <spdlog/spdlog.h>

#include "console/report/run_report.hpp"
#include "console/report/suite_report.hpp"
#include "core/error.hpp"
#include "core/files/free_name.hpp"
#include "core/files/new_folder.hpp"
#include "core/files/text_file.hpp"

namespace seam::report {
namespace {

namespace fs = std::filesystem;

bool holds_report(const fs::path& file) {
  std::string start(200, '\0');
  if (fs::is_regular_file(file)) std::ifstream(file).read(start.data(), std::ssize(start));
  return is_page(start);
}

}  // namespace

Page folder_page(const fs::path& folder, const std::vector<std::string>& wanted) {
  const fs::path suite = folder / "suite.json";
  if (!fs::exists(suite)) return run_page(folder, wanted);
  if (!wanted.empty())
    throw Error(ErrorKind::input, "--columns is for a run, and {} is a suite.", folder.string());
  return suite_page(suite);
}

fs::path save_in(const fs::path& folder, Page page) {
  fs::path file = folder / "report.html";
  if (!holds_report(file)) return save_as_new(file, std::move(page));
  write_file(file, std::move(page).html());
  return file;
}

fs::path save_as_new(const fs::path& file, Page page) {
  fs::path free = free_name(file);
  if (free.has_parent_path()) make_folder(free.parent_path());
  write_file(free, std::move(page).html());
  return free;
}

std::string leave_in(const fs::path& folder) {
  try {
    return fmt::format("Report: {}\n", save_in(folder, folder_page(folder)).string());
  } catch (const std::exception& error) {
    spdlog::warn("The results are there, but their report was not written. {}", error.what());
    return "";
  }
}

void refuse_existing(const std::optional<fs::path>& file) {
  if (!file || !is_taken(*file)) return;
  throw Error(ErrorKind::input, "{} exists, and is never overwritten. Give --out a new file.",
              file->string());
}

}  // namespace seam::report
