#include "surrogate/lstm/lstm.hpp"

#include <cmath>
#include <csignal>

#include "core/interrupt.hpp"
#include "core/signals/error_measures.hpp"
#include "proto/seam/v1/model.pb.h"
#include "surrogate/lstm/lesson.hpp"
#include "surrogate/lstm/validation.hpp"
#include "tests/support/errors.hpp"

namespace seam::testing {
namespace {

const Shape shape = {.axes = 1, .inputs = 1, .outputs = 2};

/// A yielding spring whose force grows with the square of a held input; and a dashpot, in kN.
Sequence specimen(std::uint64_t seed, double input, std::size_t rows = 500) {
  Random random(seed);
  Sequence sequence = {.step = 0.01};
  double u = 0.0;
  double v = 0.0;
  double elastic = 0.0;
  for (std::size_t row = 0; row < rows; ++row) {
    const double a = row == 0 ? 0.0 : 3.0 * random.normal() - 300.0 * u - 12.0 * v;
    v += 0.01 * a;
    u += 0.01 * v;
    elastic = std::clamp(elastic + 0.01 * v, -0.003, 0.003);
    sequence.samples.insert(sequence.samples.end(), {u, v, a, input});
    sequence.targets.insert(sequence.targets.end(), {1e6 * (1.0 + input * input) * elastic, v});
    sequence.held_out.push_back(row > rows * 4 / 5);
  }
  return sequence;
}

Vector play(const SampledPredictor& predictor, const Vector& samples) {
  Vector outputs(samples.size() / 2);
  predictor.clone()->play(samples, outputs);
  return outputs;
}

double relative_error(const SampledPredictor& predictor, const Sequence& test, std::size_t output) {
  const Vector outputs = play(predictor, test.samples);
  Vector predicted;
  Vector expected;
  for (std::size_t i = output; i < outputs.size(); i += 2) {
    predicted.push_back(outputs[i]);
    expected.push_back(test.targets[i]);
  }
  return measure_error(predicted, expected).relative_rmse;
}

std::string saved(const SampledPredictor& predictor) {
  v1::Model model;
  predictor.save(model);
  return model.SerializeAsString();
}

std::unique_ptr<SampledPredictor> train_small(std::uint64_t seed) {
  return train_lstm({.shape = shape, .sequences = {specimen(1, 0.0, 100)}},
                    {.seed = seed, .window = 3, .layers = {5}});
}

TEST(Lstm, LearnsHysteresisAndInterpolatesBetweenHeldInputs) {
  TrainingSet set = {.shape = shape};
  for (int test = 0; test < 9; ++test) set.sequences.push_back(specimen(test, 0.5 * (test % 3)));
  const auto model = train_lstm(set, {.layers = {16}});

  // From so few rows, unseen motions come out at 4 to 9%. A start learnt by heart gives 20 to 40%.
  const Sequence unseen = specimen(99, 0.75);
  EXPECT_LT(relative_error(*model, unseen, 0), 0.12);
  EXPECT_LT(relative_error(*model, unseen, 1), 0.04);
}

TEST(Lstm, StaysAtRestUntilSomethingMoves) {
  const Vector outputs = play(*train_small(1), Vector(4 * 500));
  for (std::size_t i = 2; i < outputs.size(); ++i) ASSERT_EQ(outputs[i], outputs[i % 2]);
}

TEST(Lstm, ASeedMakesTrainingRepeatable) {
  const std::string first = saved(*train_small(7));
  EXPECT_TRUE(first == saved(*train_small(7)));
  EXPECT_FALSE(first == saved(*train_small(8)));
}

TEST(Lstm, ThePapersRecipeHasItsSizes) {
  const TrainingSet set = {
      .sequences = {{.samples = Vector(3), .targets = {0.0}, .held_out = {false}}}};
  const lstm::Sizes sizes = lstm::choose_recipe(set, {.paper_recipe = true}).sizes;
  EXPECT_EQ(sizes.inputs(0), 180);
  EXPECT_THAT(sizes.units, ::testing::ElementsAre(120, 60));
  EXPECT_FALSE(sizes.linear_path);
}

TEST(Lstm, RefusesSizesOutOfRangeAndDataThatAreAllHeldOut) {
  TrainingSet set = {.shape = shape, .sequences = {specimen(1, 0.0)}};
  EXPECT_THAT(message_of([&] {
                train_lstm(set, {.layers = {32, 0}});
              }),
              HasSubstr("units in a layer is 0; expected 1 to 1024"));
  set.sequences[0].held_out.assign(500, true);
  EXPECT_THAT(message_of([&] { train_lstm(set, {}); }), HasSubstr("no rows are left"));
}

class LstmTraining : public ::testing::Test {
 protected:
  lstm::Trained train(const lstm::TrainingWatcher& watcher) {
    lesson_ = lstm::prepare(set_, recipe_);
    return lstm::train(recipe_.sizes, lesson_.model.weights, lesson_.series, recipe_.schedule,
                       watcher);
  }

  TrainingSet set_ = {.shape = shape, .sequences = {specimen(1, 0.0)}};
  lstm::Recipe recipe_ = lstm::choose_recipe(set_, {.layers = {8}});
  lstm::Lesson lesson_;
};

TEST_F(LstmTraining, StoppedHalfWayKeepsTheBestWeightsSoFar) {
  std::vector<double> errors;
  const lstm::Trained trained = train([&](const lstm::Trained& best) {
    errors.push_back(best.error);
    return best.updates < 150;
  });
  EXPECT_EQ(trained.updates, 150);
  EXPECT_LE(trained.error, errors.back());
  EXPECT_LT(trained.error, 0.5 * errors.front());
  EXPECT_EQ(lstm::Validation(lesson_.series).error({recipe_.sizes, trained.weights}),
            trained.error);
}

TEST_F(LstmTraining, StopsEarlyWhenValidationOnlyGetsWorse) {
  Sequence& sequence = set_.sequences[0];
  for (std::size_t i = 0; i < sequence.targets.size(); ++i) {
    if (sequence.held_out[i / 2]) sequence.targets[i] *= -1.0;
  }
  const lstm::Trained trained = train([](const lstm::Trained&) { return true; });
  EXPECT_LT(trained.updates, recipe_.schedule.updates / 2);
}

TEST_F(LstmTraining, WorkHasABoundWhateverTheData) {
  set_.sequences = {specimen(1, 0.0, 200'000)};
  const std::size_t updates = lstm::choose_recipe(set_, {}).schedule.updates;
  set_.sequences.resize(3, set_.sequences[0]);
  EXPECT_EQ(lstm::choose_recipe(set_, {}).schedule.updates, updates);

  const std::vector<lstm::Series> series(3, {.held_out = std::vector<bool>(1'000'000, true)});
  EXPECT_LT(lstm::Validation(series).cost(), 250'000);
}

TEST(LstmDeathTest, AnInterruptedTrainingReturnsAModel) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto interrupt_and_train = [] {
    catch_interrupts();
    std::raise(SIGINT);
    std::exit(std::isfinite(play(*train_small(1), Vector(4))[0]) ? 0 : 1);
  };
  EXPECT_EXIT(interrupt_and_train(), ::testing::ExitedWithCode(0), "");
}

/// One unit on a window of two samples of three channels.
v1::Lstm one_unit() {
  v1::Lstm file;
  file.set_window(2);
  for (const double gain : {0.0, 2.0, 0.0}) {
    file.add_channel_offset(1.0);
    file.add_channel_gain(gain);
  }
  v1::LstmLayer& layer = *file.add_layers();
  layer.set_units(1);
  for (const float gate : {0.1F, 0.2F, 0.3F, 0.4F}) {
    for (const float input : {9.0F, -gate, 9.0F, 9.0F, 3.0F * gate, 9.0F})
      layer.add_input_weight(input);
    layer.add_recurrent_weight(5.0F * gate);
    layer.add_bias(gate);
  }
  file.add_output_weight(2.0F);
  file.add_output_bias(0.5F);
  for (const float input : {0.0F, 1.0F, 0.0F, 0.0F, 0.0F, 0.0F}) file.add_linear_weight(input);
  file.add_output_scale(100.0);
  return file;
}

TEST(LstmFile, MeansWhatItsSchemaSays) {
  Vector outputs(2);
  load_lstm(one_unit(), {})->play(Vector{0.0, 1.5, 0.0, 0.0, 2.0, 0.0}, outputs);

  // The velocity scales to 1, then 2. So the gates sum to 3, then 6 + 5 h, times 0.1 to 0.4.
  const auto sigmoid = [](double x) { return 1.0 / (1.0 + std::exp(-x)); };
  double c = 0.0;
  double h = 0.0;
  for (const std::size_t step : {0, 1}) {
    const double sum = (step == 0 ? 3.0 : 6.0) + 5.0 * h;
    c = sigmoid(0.2 * sum) * c + sigmoid(0.1 * sum) * std::tanh(0.3 * sum);
    h = sigmoid(0.4 * sum) * std::tanh(c);
    EXPECT_NEAR(outputs[step], 100.0 * (2.0 * h + 1.0 + 0.5), 1e-4);  // Single precision.
  }
}

TEST(LstmFile, ComesBackAsItWasSaved) {
  const auto trained = train_small(1);
  v1::Model model;
  trained->save(model);
  const Vector samples = specimen(2, 0.0).samples;
  EXPECT_EQ(play(*load_lstm(model.lstm(), shape), samples), play(*trained, samples));
}

TEST(LstmFile, AWrongSizeOrNumberIsNamed) {
  const auto message_after = [](const auto& damage) {
    v1::Lstm file = one_unit();
    damage(file);
    return message_of([&] { load_lstm(file, {}); });
  };
  EXPECT_THAT(message_after([](v1::Lstm& file) { file.set_window(3); }),
              HasSubstr("layers[0].input_weight holds 24 numbers; expected 36"));
  EXPECT_THAT(message_after([](v1::Lstm& file) { file.mutable_layers(0)->set_units(1U << 31); }),
              HasSubstr("layers[0].units is 2147483648; expected 1 to 1024"));
  EXPECT_THAT(message_after([](v1::Lstm& file) { file.clear_layers(); }),
              HasSubstr("number of layers is 0"));
  EXPECT_THAT(message_after([](v1::Lstm& file) { file.set_output_bias(0, NAN); }),
              HasSubstr("output_bias holds a number that is not finite"));
}

}  // namespace
}  // namespace seam::testing
