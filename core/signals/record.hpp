#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace seam {

constexpr std::size_t most_record_points = 100'000'000;

/// A ground acceleration in m/s2. It starts at t = 0, is linear between samples, and is zero after
/// its end.
struct Record {
  std::string title;
  std::string format;
  double step = 0.0;
  std::vector<double> acceleration;

  double duration() const { return step * (static_cast<double>(acceleration.size()) - 1.0); }
  /// The greatest magnitude.
  double peak() const;
  double at(double time) const;

  void scale(double factor);
  /// Scales the peak to `pga`. Throws Error (input) if the record is zero throughout.
  void scale_to(double pga);
};

/// What the user says of a file that does not say it itself.
struct RecordOptions {
  std::optional<std::string> units;
  std::optional<double> step;
  std::optional<std::int64_t> channel;  ///< From 1.
};

/// Whether the file is in a network's published format, and not just columns of numbers.
bool has_record_format(const std::filesystem::path& file);

/// Recognises the format by the content. Throws Error (input) if the units or the step are missing
/// or contradict `options`, or if the file is cut short or holds no acceleration.
Record read_record(const std::filesystem::path& file, const RecordOptions& options);

}  // namespace seam
