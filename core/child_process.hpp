#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace seam {

/// A program started with no shell, in a process group of its own, so that Ctrl-C reaches only the
/// parent. The destructor kills the whole group. The kernel kills the child when the thread that
/// started it ends, even by kill -9, so start it from a thread that outlives it.
class ChildProcess {
 public:
  struct Options {
    std::vector<std::string> command;  ///< The program, looked up in PATH, and its arguments.
    std::filesystem::path folder;      ///< Empty: the parent's.
    std::filesystem::path output;      ///< Appended to. Empty: a pipe, for `read_line`.
    std::filesystem::path errors;      ///< Appended to. Empty: the parent's standard error.
  };

  /// Throws Error (input) if the program cannot be started.
  explicit ChildProcess(const Options& options);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  int id() const { return id_; }
  void signal(int number) const;

  /// The next line of its standard output; nothing at the end, or when the time is up.
  std::optional<std::string> read_line(double seconds);
  bool output_has_ended() const { return output_has_ended_; }
  /// Its exit status, or 128 plus the signal that ended it; nothing while it still runs.
  std::optional<int> wait(double seconds);

 private:
  int id_ = -1;
  int output_ = -1;
  std::string unread_;
  bool output_has_ended_ = false;
};

/// The file of the running program.
std::filesystem::path this_program();

}  // namespace seam
