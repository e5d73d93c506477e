#pragma once

#include <filesystem>

#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "core/files/text_file.hpp"

namespace seam {

/// Returns `use(content)` for one of Seam's own JSON files. Throws Error (input) if the file is
/// damaged, has another `format_version`, or lacks what `use` looks for. `sift` sees each value as
/// it is parsed, and may keep it out of the content.
template <typename Use>
auto use_json_file(const std::filesystem::path& file, int format_version, const Use& use,
                   const nlohmann::json::parser_callback_t& sift = nullptr) {
  constexpr std::uintmax_t most_bytes = 1 << 30;
  try {
    const nlohmann::json content = nlohmann::json::parse(read_file(file, most_bytes), sift);
    if (const int found = content.at("format_version"); found != format_version) {
      throw Error(ErrorKind::input, "{} has format_version {}; this Seam reads {}.", file.string(),
                  found, format_version);
    }
    return use(content);
  } catch (const nlohmann::json::exception& error) {
    throw Error(ErrorKind::input, "{} is damaged, or Seam did not write it: {:.200}", file.string(),
                error.what());
  }
}

/// JSON has null for a number that is not finite.
inline double number_in(const nlohmann::json& value) {
  return value.is_null() ? std::numeric_limits<double>::quiet_NaN() : value.get<double>();
}

inline std::vector<double> numbers_in(const nlohmann::json& list) {
  std::vector<double> numbers;
  for (const nlohmann::json& value : list) numbers.push_back(number_in(value));
  return numbers;
}

}  // namespace seam
