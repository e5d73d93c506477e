#include "core/progress_bar.hpp"

#include <algorithm>
#include <cstdio>

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

namespace seam {

using Clock = std::chrono::steady_clock;

ProgressBar::ProgressBar(std::string label)
    : label_(std::move(label)),
      on_terminal_(isatty(STDERR_FILENO) != 0),
      started_(Clock::now()),
      drawn_(started_) {}

ProgressBar::~ProgressBar() {
  if (drawn_ != started_) std::fputs("\r\033[K", stderr);
}

void ProgressBar::show(double done, std::string_view detail) {
  if (!on_terminal_ || Clock::now() - drawn_ < std::chrono::milliseconds(100)) return;
  drawn_ = Clock::now();
  done = std::clamp(done, 0.0, 1.0);
  constexpr int width = 24;
  std::string line =
      fmt::format("{} [{:<{}}] {:3.0f}%", label_,
                  std::string(static_cast<std::size_t>(done * width), '#'), width, 100.0 * done);
  if (done > 1e-9) {
    const double spent = std::chrono::duration<double>(drawn_ - started_).count();
    const auto left = static_cast<long>(spent * (1.0 - done) / done);
    line += fmt::format("  {}:{:02}:{:02} left", left / 3600, left / 60 % 60, left % 60);
  }
  line += fmt::format("  {}", detail);
  // A line that wraps cannot be drawn over.
  winsize terminal = {};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &terminal);
  if (terminal.ws_col > 1) line = line.substr(0, terminal.ws_col - 1);
  std::fputs(fmt::format("\r{}\033[K", line).c_str(), stderr);
}

}  // namespace seam
