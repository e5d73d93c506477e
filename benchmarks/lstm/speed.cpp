// Seam's side of lstm_tables.py, which leaves `weights`, `samples` and `targets` in FOLDER.
//
//   lstm_speed FOLDER step|history              prints seconds a step, and writes `outputs`
//   lstm_speed FOLDER adam|rotated UPDATES STEPS RATE SERIES HELD_OUT GOAL
//                                               prints seconds and validation error

#include <chrono>
#include <cmath>
#include <filesystem>
#include <fstream>

#include <fmt/core.h>

#include "proto/seam/v1/lstm.pb.h"
#include "surrogate/lstm/lstm.hpp"
#include "surrogate/lstm/model_file.hpp"
#include "surrogate/lstm/training.hpp"

namespace seam {
namespace {

using Clock = std::chrono::steady_clock;
constexpr std::size_t channels = 3;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

Vector read_numbers(const std::filesystem::path& path) {
  Vector numbers(std::filesystem::file_size(path) / sizeof(double));
  std::ifstream(path, std::ios::binary)
      .read(reinterpret_cast<char*>(numbers.data()), std::ssize(numbers) * sizeof(double));
  return numbers;
}

void serve(const std::filesystem::path& folder, const v1::Lstm& weights, bool by_steps) {
  const auto at_rest = load_lstm(weights, {});
  const Vector samples = read_numbers(folder / "samples");
  Vector outputs(samples.size() / channels);
  double best = HUGE_VAL;
  for (int repeat = 0; repeat < 5; ++repeat) {
    const auto predictor = at_rest->clone();
    const Clock::time_point start = Clock::now();
    if (!by_steps) predictor->play(samples, outputs);
    for (std::size_t row = 0; by_steps && row < outputs.size(); ++row) {
      // A trial, then its commit, as a node is asked.
      const auto sample = std::span(samples).subspan(row * channels, channels);
      predictor->predict(sample, {&outputs[row], 1});
      predictor->play(sample, {&outputs[row], 1});
    }
    best = std::min(best, seconds_since(start));
  }
  std::ofstream(folder / "outputs", std::ios::binary)
      .write(reinterpret_cast<const char*>(outputs.data()), std::ssize(outputs) * sizeof(double));
  fmt::print("{}\n", best / static_cast<double>(outputs.size()));
}

std::vector<lstm::Series> read_series(const std::filesystem::path& folder, std::size_t count,
                                      std::size_t held_out) {
  const Vector samples = read_numbers(folder / "samples");
  const Vector targets = read_numbers(folder / "targets");
  const auto part = [&](const Vector& all, std::size_t index) {
    const auto values = std::span(all).subspan(index * all.size() / count, all.size() / count);
    return std::vector<float>(values.begin(), values.end());
  };
  const std::size_t rows = targets.size() / count;
  std::vector<lstm::Series> series;
  for (std::size_t index = 0; index < count; ++index) {
    series.push_back({part(samples, index), part(targets, index), std::vector<float>(rows, 1.0F),
                      std::vector<bool>(rows, index < held_out)});
  }
  return series;
}

void train(const std::filesystem::path& folder, const v1::Lstm& weights,
           const std::vector<std::string>& words) {
  const lstm::Model model = lstm::read_model(weights, {});
  const lstm::Schedule schedule = {.updates = std::stoul(words[1]),
                                   .stretches = {.steps = std::stoul(words[2])},
                                   .rate = std::stof(words[3]),
                                   .rotated = words[0] == "rotated",
                                   .keeps_rest = false};
  const auto series = read_series(folder, std::stoul(words[4]), std::stoul(words[5]));
  const double goal = std::stod(words[6]);
  const Clock::time_point start = Clock::now();
  const lstm::Trained trained = lstm::train(model.sizes, model.weights, series, schedule,
                                            [&](const auto& best) { return best.error > goal; });
  fmt::print("{} {}\n", seconds_since(start), trained.error);
}

}  // namespace
}  // namespace seam

int main(int count, char** arguments) {
  const std::filesystem::path folder = arguments[1];
  const std::vector<std::string> words(arguments + 2, arguments + count);
  seam::v1::Lstm weights;
  std::ifstream file(folder / "weights", std::ios::binary);
  if (!weights.ParseFromIstream(&file)) return 1;
  if (words.size() == 1) {
    seam::serve(folder, weights, words[0] == "step");
  } else {
    seam::train(folder, weights, words);
  }
}
