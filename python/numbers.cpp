// Turns the rows of a run's table into numbers, several times sooner than NumPy does. The package
// calls it through ctypes, and does without it where it could not be compiled.

#include <algorithm>
#include <charconv>
#include <cstddef>

/// Reads whole lines of `columns` cells each, and writes the cells that are `wanted` to `numbers`,
/// row after row. A cell takes at least two bytes, so there must be room for `size / 2` numbers.
/// Returns how many it wrote, or -1 if a line is not as Seam writes it.
extern "C" __attribute__((visibility("default"))) std::ptrdiff_t read_rows(
    const char* text, std::size_t size, const bool* wanted, std::size_t columns, double* numbers) {
  const char* const end = text + size;
  double* next = numbers;
  while (text != end) {
    for (std::size_t column = 0; column < columns; ++column) {
      if (wanted[column]) {
        const auto [rest, error] = std::from_chars(text, end, *next++);
        if (error != std::errc()) return -1;
        text = rest;
      } else {
        text = std::find_if(text, end, [](char letter) { return letter == ',' || letter == '\n'; });
      }
      if (text == end || *text++ != (column + 1 < columns ? ',' : '\n')) return -1;
    }
  }
  return next - numbers;
}
