#include "surrogate/pairing.hpp"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <set>

#include "core/names.hpp"

namespace seam {
namespace {

using ColumnList = std::vector<const Column*>;

bool turns(const Column* column) {
  Dimension without_time = column->unit->dimension;
  without_time.time = 0;
  return without_time == dimension::angle || column->unit->dimension == dimension::moment;
}

/// What a name says of a column's place.
struct Marks {
  std::set<std::string> words;
  std::set<std::string> indices;  ///< Numbers, and the directions x, y and z.
};

Marks marks_of(const Column* column) {
  const std::string& name = column->name;
  const auto is = [&](std::size_t i, int (*kind)(int)) {
    return kind(static_cast<unsigned char>(name[i])) != 0;
  };
  Marks marks;
  for (std::size_t first = 0, end = 1; first < name.size(); first = end++) {
    if (is(first, std::isspace) || is(first, std::ispunct)) continue;
    const bool is_number = is(first, std::isdigit);
    // A capital after a small letter starts a word, as in "dispX".
    while (end < name.size() && !is(end, std::isspace) && !is(end, std::ispunct) &&
           is(end, std::isdigit) == is_number &&
           !(is(end, std::isupper) && is(end - 1, std::islower)))
      ++end;
    const std::string word = lower_case(name.substr(first, end - first));
    if (is_number)
      marks.indices.insert(word);
    else if (word.size() <= 2 && word.back() >= 'x' && word.back() <= 'z')
      marks.indices.insert({word.back()});
    else
      marks.words.insert(word);
  }
  return marks;
}

std::ptrdiff_t shared(const std::set<std::string>& first, const std::set<std::string>& second) {
  return std::ranges::count_if(first, [&](const auto& mark) { return second.contains(mark); });
}

/// How well two columns go together; negative if their units forbid it.
std::ptrdiff_t affinity(const Column* motion, const Column* other) {
  if (turns(motion) != turns(other)) return -1;
  const Marks first = marks_of(motion);
  const Marks second = marks_of(other);
  return shared(first.words, second.words) + shared(first.indices, second.indices);
}

bool have_other_indices(const Column* motion, const Column* other) {
  const Marks first = marks_of(motion);
  const Marks second = marks_of(other);
  return !first.indices.empty() && !second.indices.empty() &&
         shared(first.indices, second.indices) == 0;
}

}  // namespace

std::optional<ColumnList> in_order_of(const ColumnList& motions, const ColumnList& others) {
  if (motions.size() != others.size() ||
      std::ranges::count_if(motions, turns) != std::ranges::count_if(others, turns))
    return others;
  // Each motion takes the first of the remaining columns that suit it best, and those with the
  // best match choose first.
  const auto best_for = [](const Column* motion, ColumnList& from) {
    return std::ranges::max_element(from, {},
                                    [&](const Column* other) { return affinity(motion, other); });
  };
  ColumnList left = others;
  std::vector<std::ptrdiff_t> best;
  for (const Column* motion : motions) best.push_back(affinity(motion, *best_for(motion, left)));
  std::vector<std::size_t> turn(motions.size());
  std::iota(turn.begin(), turn.end(), 0);
  std::ranges::sort(turn, {}, [&](std::size_t i) { return std::pair(-best[i], i); });
  ColumnList paired(motions.size());
  bool is_certain = true;
  for (const std::size_t i : turn) {
    const auto chosen = best_for(motions[i], left);
    paired[i] = *chosen;
    left.erase(chosen);
    const bool is_tied = !left.empty() && affinity(motions[i], *best_for(motions[i], left)) ==
                                              affinity(motions[i], paired[i]);
    if (is_tied || have_other_indices(motions[i], paired[i])) is_certain = false;
  }
  if (is_certain || paired == others) return paired;
  return std::nullopt;
}

}  // namespace seam
