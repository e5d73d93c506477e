#include "core/typed_lines.hpp"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

namespace seam {
namespace {

constexpr std::size_t longest_line = 1000;

bool is_in_background() {
  const pid_t foreground = tcgetpgrp(STDIN_FILENO);
  return foreground >= 0 && foreground != getpgrp();
}

/// Returns whether the input ended.
bool read_until(int stop_event, const std::function<void(const std::string&)>& on_line) {
  std::string line;
  while (true) {
    pollfd events[] = {{stop_event, POLLIN, 0}, {STDIN_FILENO, POLLIN, 0}};
    poll(events, is_in_background() ? 1 : 2, 500);
    if (events[0].revents != 0) return false;
    if (events[1].revents == 0 || is_in_background()) continue;
    char letter = 0;
    if (read(STDIN_FILENO, &letter, 1) != 1) return true;
    if (letter == '\n') {
      on_line(line);
      line.clear();
    } else if (letter != '\r' && line.size() < longest_line) {
      line += letter;
    }
  }
}

}  // namespace

std::jthread read_typed_lines(std::function<void(const std::string&)> on_line,
                              std::function<void()> on_end) {
  return std::jthread(
      [on_line = std::move(on_line), on_end = std::move(on_end)](const std::stop_token& stop) {
        const int stop_event = eventfd(0, EFD_CLOEXEC);
        {
          const std::stop_callback wake(stop, [&] { eventfd_write(stop_event, 1); });
          if (read_until(stop_event, on_line)) on_end();
        }
        close(stop_event);
      });
}

}  // namespace seam
