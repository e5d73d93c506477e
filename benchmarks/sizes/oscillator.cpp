// A batch solver that is so quick that Seam's share of a pass shows: 1,000 kg on a damped spring,
// by Newmark's average acceleration. It reads loads.csv (time, force, ground acceleration), and
// writes motion.csv (time, displacement, velocity).

#include <array>

#include <fast_float/fast_float.h>
#include <fmt/os.h>

#include "core/files/line_reader.hpp"

int main() {
  constexpr double mass = 1000.0, damping = 600.0, stiffness = 3e5;
  seam::LineReader lines("loads.csv");
  lines.next();
  auto out = fmt::output_file("motion.csv");
  out.print("time,u,v\n");
  double last_time = 0.0, u = 0.0, v = 0.0, a = 0.0;
  while (const auto line = lines.next()) {
    if (line->empty()) continue;
    std::array<double, 3> cells{};
    const char* at = line->data();
    const char* const end = at + line->size();
    for (double& cell : cells) {
      while (at < end && (*at == ',' || *at == ' ')) ++at;
      at = fast_float::from_chars(at, end, cell).ptr;
    }
    const auto [time, force, ground] = cells;
    const double half = (time - last_time) / 2;
    u += half * (2 * v + half * a);
    v += half * a;
    a = (force - mass * ground - damping * v - stiffness * u) /
        (mass + half * damping + half * half * stiffness);
    u += half * half * a;
    v += half * a;
    last_time = time;
    out.print("{},{},{}\n", time, u, v);
  }
}
