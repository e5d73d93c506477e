#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace seam {

std::string lower_case(std::string_view text);

/// The index of `name`, or else of the only entry that differs from it in letter case alone.
std::optional<std::size_t> find_name(std::span<const std::string> names, std::string_view name);

/// "a, b, c", cut short when there are many.
std::string list_names(std::span<const std::string> names);

/// The sentence that ends an error about an unknown name: the nearest known name if one is near,
/// or else the list.
std::string suggest_name(std::span<const std::string> names, std::string_view unknown);

/// The `name` member of each item.
template <typename Items>
std::vector<std::string> names_of(const Items& items) {
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const auto& item : items) names.emplace_back(item.name);
  return names;
}

}  // namespace seam
