#pragma once

#include <optional>
#include <string_view>

namespace seam {

constexpr double standard_gravity = 9.80665;

/// Powers of the base quantities. Mass stands apart from force, since a file may give masses in
/// tonnes beside forces in kips.
struct Dimension {
  int length = 0;
  int force = 0;
  int time = 0;
  int mass = 0;
  int angle = 0;
  int voltage = 0;
  int current = 0;

  bool operator==(const Dimension&) const = default;

  friend constexpr Dimension operator*(Dimension a, Dimension b) {
    return {a.length + b.length, a.force + b.force,     a.time + b.time,      a.mass + b.mass,
            a.angle + b.angle,   a.voltage + b.voltage, a.current + b.current};
  }
  friend constexpr Dimension operator/(Dimension a, Dimension b) {
    return a * Dimension{-b.length, -b.force, -b.time, -b.mass, -b.angle, -b.voltage, -b.current};
  }
};

namespace dimension {
constexpr Dimension none{};
constexpr Dimension length{.length = 1};
constexpr Dimension force{.force = 1};
constexpr Dimension time{.time = 1};
constexpr Dimension mass{.mass = 1};
constexpr Dimension angle{.angle = 1};
constexpr Dimension voltage{.voltage = 1};
constexpr Dimension current{.current = 1};
constexpr Dimension velocity = length / time;
constexpr Dimension acceleration = velocity / time;
constexpr Dimension moment = force * length;
constexpr Dimension rotary_inertia = mass * length * length;
constexpr Dimension stress = force / (length * length);
}  // namespace dimension

struct Unit {
  double in_si = 1.0;  ///< One of this unit, in SI.
  Dimension dimension;
};

/// Reads a unit as people write it, such as "mm" or "kip". Nothing if it isn't known.
std::optional<Unit> parse_unit(std::string_view text);

}  // namespace seam
