#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace seam::report {

/// To a few digits, with no exponent unless it is tiny or huge. A dash if it is not finite.
std::string number(double value, int digits = 4);
/// "0.25 m/s²"
std::string with_unit(double value, std::string_view unit);
/// Of a fraction: "1.25%".
std::string percent(double fraction);
/// "150,000"
std::string grouped(std::uint64_t count);
/// "m/s2" gives "m/s²", and "N*m" gives "N·m".
std::string unit_for_people(std::string_view unit);
/// The last part of a path, even of "runs/first/" or ".".
std::string short_name(const std::filesystem::path& path);
std::string capitalised(std::string text);
/// With spaces for underscores.
std::string spaced(std::string_view name);

/// What a column's header says: "roof_ux_velocity_m_s" is "roof ux velocity", in "m/s".
struct Quantity {
  explicit Quantity(std::string_view header);

  std::string name;
  std::string unit;
  std::string kind;  ///< Such as "Velocity"; "Value" if the unit does not tell.
};

}  // namespace seam::report
