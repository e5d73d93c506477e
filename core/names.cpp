#include "core/names.hpp"

#include <algorithm>
#include <cctype>
#include <numeric>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace seam {
namespace {

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == to[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(letter & 0xff));
  return lower;
}

std::optional<std::size_t> find_name(std::span<const std::string> names, std::string_view name) {
  if (const auto exact = std::ranges::find(names, name); exact != names.end()) {
    return exact - names.begin();
  }
  const auto alike = [wanted = lower_case(name)](const std::string& known) {
    return lower_case(known) == wanted;
  };
  if (std::ranges::count_if(names, alike) != 1) return std::nullopt;
  return std::ranges::find_if(names, alike) - names.begin();
}

std::string list_names(std::span<const std::string> names) {
  constexpr std::size_t most_listed = 24;
  if (names.size() <= most_listed) return fmt::format("{}", fmt::join(names, ", "));
  return fmt::format("{} and {} more", fmt::join(names.first(most_listed), ", "),
                     names.size() - most_listed);
}

std::string suggest_name(std::span<const std::string> names, std::string_view unknown) {
  if (names.empty()) return "There are none to choose from.";
  const std::string wanted = lower_case(unknown.substr(0, 100));
  const auto distance = [&](const std::string& known) {
    return edit_distance(wanted, lower_case(known.substr(0, 100)));
  };
  const std::string& nearest = *std::ranges::min_element(names, {}, distance);
  if (distance(nearest) <= (wanted.size() + 1) / 2) {
    return fmt::format("Did you mean '{}'?", nearest);
  }
  return fmt::format("Choose from: {}.", list_names(names));
}

}  // namespace seam
