// Usage: timer_loop RATE SECONDS
// The floor of a real-time test: prints how many deadlines a loop that does nothing misses.

#include <string>

#include <fmt/core.h>

#include "core/real_time.hpp"

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const double rate = std::stod(argv[1]);
  const auto ticks = static_cast<int>(rate * std::stod(argv[2]));
  const seam::RealTimePriority priority;
  seam::MissedDeadlines deadlines(1.0);
  const seam::Instant start = seam::now();
  for (int tick = 1; tick <= ticks; ++tick) {
    seam::sleep_until(seam::after(start, tick / rate));
    deadlines.count(seam::now() > seam::after(start, (tick + 1) / rate));
  }
  fmt::print("{}\n", deadlines.missed());
}
