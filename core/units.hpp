#pragma once

#include <optional>
#include <string>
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

/// Reads a unit as people write it: "mm", "kip-in", "m/s^2", "cm/sec/sec", "m s-2", "N/mm²".
/// Nothing if it isn't known. Letter case is free unless it carries the meaning: "KN" is read,
/// "mn" (mN or MN) is not. `g` is gravity, `lb` a force and `ms` a millisecond. As in a column's
/// name, '_' divides by a time or an area ("m_s2", "N_mm2") and otherwise multiplies ("N_m").
std::optional<Unit> parse_unit(std::string_view text);

/// For people: "m/s2", "N*m", "N/m". Empty for a pure number. `parse_unit` reads it back.
std::string si_unit(Dimension dimension);

/// For the end of a column's name or a key: "m_s2", "N_m", "N_per_m".
std::string si_suffix(Dimension dimension);

/// "acceleration", "force" and so on; nothing for a dimension that has no everyday name.
std::optional<std::string_view> quantity_name(Dimension dimension);

}  // namespace seam
