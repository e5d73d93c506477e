#include "numerical_client/opensees/routine.hpp"

#include <array>
#include <cctype>
#include <charconv>
#include <cmath>

#include <fmt/format.h>

namespace seam::opensees {
namespace {

/// Patterns for fmt.
struct Syntax {
  const char* opening;
  const char* call;
  const char* separator;
  const char* slot;
  std::array<const char*, 4> statements;  // By Call::Yield.
  const char* closing;
};

constexpr Syntax tcl{"set r {}\n",
                     "{} {}",
                     " ",
                     "[lindex $x {}]",
                     {"{0}\n", "lappend r {{*}}[{0}]\n", "lappend r [llength [{0}]]\n",
                      "lappend r [lindex [{0}] {1}]\n"},
                     "return $r\n"};

constexpr Syntax python{"def routine(x):\n r = []\n",
                        "{}({})",
                        ", ",
                        "x[{}]",
                        {" {0}\n", " r += listed({0})\n", " r.append(len(listed({0})))\n",
                         " r.append(listed({0})[{1}])\n"},
                        " return r\n"};

// Both languages read an octal escape between double quotes.
std::string quoted(const std::string& text) {
  std::string result = "\"";
  for (const unsigned char letter : text) {
    result += std::isalnum(letter) ? std::string(1, letter) : fmt::format("\\{:03o}", letter);
  }
  return result + '"';
}

std::string write_word(const Word& word, const Syntax& syntax) {
  if (const auto* whole = std::get_if<int>(&word)) return std::to_string(*whole);
  if (const auto* number = std::get_if<double>(&word)) return fmt::format("{:.16e}", *number);
  if (const auto* text = std::get_if<std::string>(&word)) return quoted(*text);
  return fmt::format(fmt::runtime(syntax.slot), std::get<Slot>(word).index);
}

template <typename Number>
bool read_whole(const std::string& text, Number& number) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size();
}

}  // namespace

Word word_of(const std::string& text) {
  if (int whole = 0; read_whole(text, whole)) return whole;
  if (double number = 0.0; read_whole(text, number) && std::isfinite(number)) return number;
  return text;
}

std::string write_routine(const Calls& calls, Language language) {
  const Syntax& syntax = language == Language::tcl ? tcl : python;
  std::string source = syntax.opening;
  for (const Call& call : calls) {
    std::vector<std::string> words;
    for (const Word& word : call.words) words.push_back(write_word(word, syntax));
    const std::string command =
        fmt::format(fmt::runtime(syntax.call), call.name, fmt::join(words, syntax.separator));
    source += fmt::format(fmt::runtime(syntax.statements[static_cast<std::size_t>(call.yield)]),
                          command, call.component);
  }
  return source + syntax.closing;
}

}  // namespace seam::opensees
