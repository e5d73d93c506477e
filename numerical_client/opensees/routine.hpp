#pragma once

#include <string>
#include <variant>
#include <vector>

namespace seam::opensees {

enum class Language { tcl, python };

/// An argument that is given each time that the routine runs: the index of its value.
struct Slot {
  std::size_t index;
};

using Word = std::variant<int, double, std::string, Slot>;

/// A number if `text` is one, since OpenSees' Python tells numbers from text.
Word word_of(const std::string& text);

/// A command of OpenSees, which has the same name and arguments in both languages.
struct Call {
  /// What the call adds to the routine's results.
  enum class Yield { nothing, values, count, component };

  std::string name;
  std::vector<Word> words;
  Yield yield = Yield::nothing;
  int component = 0;  ///< From 0.
};

using Calls = std::vector<Call>;

inline Call values_of(std::string name, std::vector<Word> words = {}) {
  return {std::move(name), std::move(words), Call::Yield::values};
}

inline void append(Calls& calls, const Calls& more) {
  calls.insert(calls.end(), more.begin(), more.end());
}

/// The source of a routine that takes the list `x`, makes the calls and returns what they yield.
/// Text among the words stays text.
std::string write_routine(const Calls& calls, Language language);

}  // namespace seam::opensees
