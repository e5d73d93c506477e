#include "core/child_process.hpp"

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstring>
#include <thread>

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/error.hpp"
#include "core/real_time.hpp"

namespace seam {
namespace {

bool redirect(int stream, const char* file, int flags) {
  const int descriptor = open(file, flags | O_CLOEXEC, 0666);
  return descriptor >= 0 && dup2(descriptor, stream) >= 0;
}

/// Runs between fork and exec, where only async-signal-safe calls are allowed. Returns on failure.
void become(const ChildProcess::Options& options, char* const* arguments, int parent, int pipe) {
  constexpr int append = O_WRONLY | O_CREAT | O_APPEND;
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) return;
  // Outside the terminal's foreground group, a write to it may otherwise stop the child.
  std::signal(SIGTTOU, SIG_IGN);
  std::signal(SIGPIPE, SIG_DFL);
  if (!redirect(STDIN_FILENO, "/dev/null", O_RDONLY)) return;
  if (options.output.empty() ? dup2(pipe, STDOUT_FILENO) < 0
                             : !redirect(STDOUT_FILENO, options.output.c_str(), append)) {
    return;
  }
  if (!options.errors.empty() && !redirect(STDERR_FILENO, options.errors.c_str(), append)) return;
  if (!options.folder.empty() && chdir(options.folder.c_str()) != 0) return;
  execvp(arguments[0], arguments);
}

}  // namespace

ChildProcess::ChildProcess(const Options& options) {
  std::vector<char*> arguments;
  for (const std::string& word : options.command) {
    arguments.push_back(const_cast<char*>(word.c_str()));
  }
  arguments.push_back(nullptr);

  int output[2];
  int failure[2];
  const int parent = getpid();
  if (pipe2(output, O_CLOEXEC) != 0 || pipe2(failure, O_CLOEXEC) != 0 || (id_ = fork()) < 0) {
    throw Error(ErrorKind::system, "Cannot start {}: {}.", arguments[0], std::strerror(errno));
  }
  if (id_ == 0) {
    become(options, arguments.data(), parent, output[1]);
    _exit(write(failure[1], &errno, sizeof errno) > 0 ? 127 : 126);
  }
  close(output[1]);
  close(failure[1]);
  output_ = output[0];
  int reason = 0;
  const bool failed = read(failure[0], &reason, sizeof reason) > 0;
  close(failure[0]);
  if (failed) {
    close(output_);
    waitpid(id_, nullptr, 0);
    throw Error(ErrorKind::input, "Cannot start '{}': {}. Check that it is installed and in PATH.",
                arguments[0], std::strerror(reason));
  }
}

ChildProcess::~ChildProcess() {
  // `wait` leaves the child unreaped, so its id cannot have passed to another process.
  kill(-id_, SIGKILL);
  kill(id_, SIGKILL);
  waitpid(id_, nullptr, 0);
  close(output_);
}

void ChildProcess::signal(int number) const { kill(id_, number); }

std::optional<std::string> ChildProcess::read_line(double seconds) {
  const Instant start = now();
  std::size_t end = 0;
  while ((end = unread_.find('\n')) == std::string::npos) {
    const double left = std::clamp(seconds - seconds_between(start, now()), 0.0, 1e6);
    pollfd request{output_, POLLIN, 0};
    const int ready = poll(&request, 1, static_cast<int>(left * 1e3));
    if (ready < 0 && errno == EINTR) continue;
    char buffer[4096];
    const ssize_t count = ready > 0 ? read(output_, buffer, sizeof buffer) : 0;
    output_has_ended_ = ready > 0 && count <= 0;
    if (count <= 0) return std::nullopt;
    unread_.append(buffer, count);
  }
  std::string line = unread_.substr(0, end);
  unread_.erase(0, end + 1);
  return line;
}

std::optional<int> ChildProcess::wait(double seconds) {
  const Instant start = now();
  while (true) {
    siginfo_t state = {};
    waitid(P_PID, id_, &state, WEXITED | WNOHANG | WNOWAIT);
    if (state.si_pid != 0) return state.si_status + (state.si_code == CLD_EXITED ? 0 : 128);
    const double waited = seconds_between(start, now());
    if (waited >= seconds) return std::nullopt;
    std::this_thread::sleep_for(std::chrono::duration<double>(std::clamp(waited / 50, 2e-4, 0.05)));
  }
}

std::filesystem::path this_program() { return std::filesystem::read_symlink("/proc/self/exe"); }

}  // namespace seam
