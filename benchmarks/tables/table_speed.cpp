// table_speed SCRATCH_FILE ROWS...

#include <algorithm>
#include <chrono>
#include <cmath>

#include <fast_float/fast_float.h>
#include <fmt/os.h>
#include <sys/resource.h>

#include "core/files/line_reader.hpp"
#include "core/files/table.hpp"

namespace {

constexpr std::size_t columns = 4;

void write_table(const char* file, std::size_t rows) {
  auto out = fmt::output_file(file);
  out.print("time_s,displacement_mm,voltage_V,force_N\n");
  for (std::size_t row = 0; row < rows; ++row) {
    const double time = 0.001 * static_cast<double>(row);
    out.print("{:.3f},{:.4f},{:.3f},{:.1f}\n", time, 15.0 * std::sin(7.0 * time),
              1.0 + std::sin(time), 900.0 * std::cos(7.0 * time));
  }
}

/// The floor: it knows the size and the layout, and checks nothing.
std::size_t convert_only(const char* file, std::size_t rows) {
  std::vector<double> values;
  values.reserve(rows * columns);
  seam::LineReader lines(file);
  lines.next();
  while (const auto line = lines.next()) {
    const char* const end = line->data() + line->size();
    double value = 0.0;
    for (const char* at = line->data(); at < end; ++at) {
      at = fast_float::from_chars(at, end, value).ptr;
      values.push_back(value);
    }
  }
  return values.size() / columns;
}

template <typename Read>
double best_milliseconds(std::size_t rows, Read read) {
  double best = HUGE_VAL;
  for (int repeat = 0; repeat < 3; ++repeat) {
    const auto start = std::chrono::steady_clock::now();
    if (read() != rows) throw std::runtime_error("rows were lost");
    best = std::min(
        best, std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
                  .count());
  }
  return best;
}

}  // namespace

int main(int argc, char** argv) {
  fmt::print(
      "| rows | Seam, ms | fast_float alone, ms | ratio | numbers, MB | peak memory, MB "
      "|\n|---|---|---|---|---|---|\n");
  for (int i = 2; i < argc; ++i) {
    const std::size_t rows = std::stoul(argv[i]);
    write_table(argv[1], rows);
    const double seam = best_milliseconds(rows, [&] { return seam::read_table(argv[1]).rows(); });
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    const double floor = best_milliseconds(rows, [&] { return convert_only(argv[1], rows); });
    fmt::print("| {} | {:.1f} | {:.2f} | {:.2f} | {:.0f} | {:.0f} |\n", rows, seam, floor,
               seam / floor, 8e-6 * static_cast<double>(rows * columns),
               1.024e-3 * static_cast<double>(usage.ru_maxrss));
  }
}
