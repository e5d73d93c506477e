#include <cmath>

#include <gtest/gtest.h>

#include "surrogate/lstm/backpropagation.hpp"
#include "surrogate/lstm/instruction_sets.hpp"
#include "surrogate/lstm/runner.hpp"

namespace seam::lstm {
namespace {

using Numbers = std::vector<double>;

std::vector<float> noise(std::size_t count, Random& random) {
  std::vector<float> values(count);
  for (float& value : values) value = static_cast<float>(random.normal());
  return values;
}

Numbers weigh(const Matrix& matrix, Numbers factors, const Numbers& hidden) {
  factors.push_back(1.0);
  factors.insert(factors.end(), hidden.begin(), hidden.end());
  Numbers sums(matrix.columns());
  for (std::size_t row = 0; row < matrix.rows(); ++row) {
    const float* weights = matrix[row];
    for (double& sum : sums) sum += factors[row] * *weights++;
  }
  return sums;
}

/// The equations of lstm.proto as they stand, in double precision.
Numbers textbook(const Sizes& sizes, const Weights& weights, const std::vector<float>& samples) {
  const auto sigmoid = [](double x) { return 1.0 / (1.0 + std::exp(-x)); };
  std::vector<Numbers> hidden;
  for (const std::size_t units : sizes.units) hidden.emplace_back(units);
  std::vector<Numbers> cell = hidden;
  Numbers outputs;
  for (std::size_t step = 0; step < samples.size() / sizes.channels; ++step) {
    Numbers window;
    for (std::size_t lag = sizes.window; lag-- > 0;) {
      const float* sample = &samples[(step - std::min(lag, step)) * sizes.channels];
      window.insert(window.end(), sample, sample + sizes.channels);
    }
    for (std::size_t layer = 0; layer < sizes.layers(); ++layer) {
      const Numbers gates =
          weigh(weights[layer], layer == 0 ? window : hidden[layer - 1], hidden[layer]);
      const std::size_t units = sizes.units[layer];
      for (std::size_t i = 0; i < units; ++i) {
        cell[layer][i] = sigmoid(gates[units + i]) * cell[layer][i] +
                         sigmoid(gates[i]) * std::tanh(gates[2 * units + i]);
        hidden[layer][i] = sigmoid(gates[3 * units + i]) * std::tanh(cell[layer][i]);
      }
    }
    for (const double output :
         weigh(weights.back(), sizes.linear_path ? window : Numbers(), hidden.back())) {
      outputs.push_back(output);
    }
  }
  return outputs;
}

/// Runs each test in every instruction set that both the build and this processor have.
class LstmNetwork : public ::testing::TestWithParam<std::int64_t> {
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }
};

INSTANTIATE_TEST_SUITE_P(, LstmNetwork, ::testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         [](const auto& test) { return hwy::TargetName(test.param); });

TEST_P(LstmNetwork, FollowsItsEquationsHoweverAHistoryIsCutUp) {
  Random random(1);
  for (int trial = 0; trial < 8; ++trial) {
    Sizes sizes = {.channels = 1 + random.index(4),
                   .window = 1 + random.index(30),
                   .outputs = 1 + random.index(3),
                   .linear_path = trial % 2 == 0};
    for (std::size_t left = 1 + random.index(3); left > 0; --left) {
      sizes.units.push_back(1 + random.index(40));
    }
    const Weights weights = random_weights(sizes, random);
    constexpr std::size_t rows = 260;
    const std::vector<float> samples = noise(rows * sizes.channels, random);

    Runner runner(sizes, weights);
    std::vector<float> outputs(rows * sizes.outputs);
    std::vector<float> unused(sizes.outputs);
    for (std::size_t row = 0; row < rows;) {
      if (random.index(2) == 0) runner.predict(noise(sizes.channels, random), unused);
      const std::size_t count =
          std::min(rows - row, 1 + random.index(random.index(8) == 0 ? 240 : 2));
      runner.play(std::span(samples).subspan(row * sizes.channels, count * sizes.channels),
                  std::span(outputs).subspan(row * sizes.outputs, count * sizes.outputs));
      row += count;
    }

    // Single precision, in sums of up to 160 terms near 1.
    const Numbers expected = textbook(sizes, weights, samples);
    for (std::size_t i = 0; i < expected.size(); ++i) {
      ASSERT_NEAR(outputs[i], expected[i], 1e-5) << "trial " << trial << ", output " << i;
    }
  }
}

TEST_P(LstmNetwork, ATrialLeavesNoTraceToTheBit) {
  Random random(2);
  const Sizes sizes = {.channels = 3, .window = 24, .units = {40, 9}};
  Runner tried(sizes, random_weights(sizes, random));
  Runner untried = tried;
  for (int step = 0; step < 30; ++step) {
    const std::vector<float> sample = noise(3, random);
    std::array<float, 3> outputs{};
    tried.predict(noise(3, random), {&outputs[0], 1});
    tried.predict(sample, {&outputs[0], 1});
    if (step % 2 == 0) tried.predict(noise(3, random), {&outputs[1], 1});
    tried.play(sample, {&outputs[1], 1});
    untried.play(sample, {&outputs[2], 1});
    ASSERT_EQ(outputs[0], outputs[2]);
    ASSERT_EQ(outputs[1], outputs[2]);
  }
}

TEST_P(LstmNetwork, GradientMatchesFiniteDifferences) {
  Random random(3);
  const Sizes sizes = {
      .channels = 2, .window = 2, .units = {18, 3}, .outputs = 2, .linear_path = true};
  constexpr std::size_t lanes = 7;
  constexpr std::size_t steps = 10;
  Weights weights = random_weights(sizes, random);

  // The loss is the sum of the outputs, each times a random factor.
  std::vector<std::vector<float>> samples;
  std::vector<std::vector<float>> factors;
  Unrolled pass(sizes, lanes, steps);
  Backpropagation backpropagation(sizes, lanes, steps);
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    samples.push_back(noise(2 * steps, random));
    factors.push_back(noise(2 * steps, random));
    std::vector<float> with_lead = {samples[lane][0], samples[lane][1]};
    with_lead.insert(with_lead.end(), samples[lane].begin(), samples[lane].end());
    pass.load(lane, with_lead, std::vector<float>(sizes.memory()));
    for (std::size_t i = 0; i < 2 * steps; ++i) {
      backpropagation.by_outputs(i / 2, lane)[i % 2] = factors[lane][i];
    }
  }
  pass.forward(Network(sizes, weights), steps);
  const Weights& gradient = backpropagation.differentiate(pass, weights);

  const auto loss = [&] {
    double sum = 0.0;
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      const Numbers outputs = textbook(sizes, weights, samples[lane]);
      for (std::size_t i = 0; i < outputs.size(); ++i) sum += factors[lane][i] * outputs[i];
    }
    return sum;
  };
  for (std::size_t layer = 0; layer < weights.size(); ++layer) {
    for (std::size_t i = 0; i < 4 * weights[layer].rows(); ++i) {
      const std::size_t column = random.index(weights[layer].columns());
      float& weight = weights[layer][i / 4][column];
      const float middle = weight;
      const double high = weight = middle + 1e-3F;
      const double above = loss();
      const double low = weight = middle - 1e-3F;
      const double below = loss();
      weight = middle;
      // Derivatives are 0.01 to 10. Central differences err by 1e-6, and so does single precision.
      ASSERT_NEAR(gradient[layer][i / 4][column], (above - below) / (high - low), 1e-5)
          << "layer " << layer << ", row " << i / 4 << ", column " << column;
    }
  }
}

}  // namespace
}  // namespace seam::lstm
