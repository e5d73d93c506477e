#include "core/interrupt.hpp"

#include <atomic>
#include <csignal>

namespace seam {
namespace {

std::atomic<bool> stop_requested = false;
thread_local std::stop_token thread_stop;

}  // namespace

void catch_interrupts() {
  struct sigaction action = {};
  action.sa_handler = [](int) { stop_requested = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction inherited = {};
    sigaction(signal, nullptr, &inherited);
    const bool under_nohup = signal == SIGHUP && inherited.sa_handler == SIG_IGN;
    if (!under_nohup) sigaction(signal, &action, nullptr);
  }
}

void interrupt() { stop_requested = true; }

bool interrupted() {
  return stop_requested.load(std::memory_order_relaxed) || thread_stop.stop_requested();
}

void interrupt_thread_on(std::stop_token token) { thread_stop = std::move(token); }

}  // namespace seam
