#include "numerical_client/batch/commands.hpp"

#include <algorithm>
#include <chrono>
#include <csignal>
#include <deque>
#include <fstream>

#include "core/child_process.hpp"
#include "core/error.hpp"
#include "core/files/cells.hpp"
#include "core/interrupt.hpp"

namespace seam {
namespace {

constexpr std::size_t lines_shown = 15;
constexpr std::streamoff bytes_searched = 4096;
constexpr double seconds_to_leave = 2.0;

std::string log_name(std::size_t command) { return fmt::format("command-{}.log", command + 1); }

std::string ending_of(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary | std::ios::ate);
  stream.seekg(std::max<std::streamoff>(stream.tellg() - bytes_searched, 0));
  std::deque<std::string> lines;
  for (std::string line; std::getline(stream, line);) {
    std::ranges::replace_if(
        line, [](char letter) { return std::iscntrl(letter & 0xff) != 0; }, ' ');
    if (!trim(line).empty()) lines.emplace_back(trim(line));
    if (lines.size() > lines_shown) lines.pop_front();
  }
  std::string text = lines.empty() ? "" : fmt::format("\nThe end of {}:", file.filename().string());
  for (const std::string& line : lines) text += "\n  | " + line;
  return text;
}

}  // namespace

void SolverCommands::run(const std::filesystem::path& folder) const {
  const auto start = std::chrono::steady_clock::now();
  const auto is_late = [&] {
    return std::chrono::steady_clock::now() - start > std::chrono::duration<double>(time_limit);
  };
  for (std::size_t index = 0; index < list.size(); ++index) {
    const std::string& program = list[index][0];
    const std::filesystem::path log = folder / log_name(index);
    ChildProcess child({.command = list[index], .folder = folder, .output = log, .errors = log});
    std::optional<int> status;
    do {
      status = child.wait(0.1);
    } while (!status && !interrupted() && !is_late());
    if (!status) {
      // A commercial solver may have a licence to give back.
      child.signal(SIGTERM);
      child.wait(seconds_to_leave);
      if (interrupted()) throw Error(ErrorKind::interrupted, "'{}' was interrupted.", program);
      throw Error(ErrorKind::numerical, "'{}' was ended at the node file's time_limit of {:g} s.",
                  program, time_limit);
    }
    if (*status != 0) {
      throw Error(ErrorKind::numerical, "'{}' failed with exit status {}.", program, *status);
    }
  }
}

std::string SolverCommands::log_endings(const std::filesystem::path& folder) const {
  std::string text;
  for (std::size_t index = 0; index < list.size(); ++index) {
    text += ending_of(folder / log_name(index));
  }
  for (const std::filesystem::path& log : logs) text += ending_of(folder / log);
  return text;
}

}  // namespace seam
