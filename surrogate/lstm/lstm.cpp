#include "surrogate/lstm/lstm.hpp"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include "core/interrupt.hpp"
#include "core/progress_bar.hpp"
#include "surrogate/lstm/lesson.hpp"
#include "surrogate/lstm/model_file.hpp"

namespace seam {

std::unique_ptr<SampledPredictor> train_lstm(const TrainingSet& set,
                                             const TrainingOptions& options) {
  const lstm::Recipe recipe = lstm::choose_recipe(set, options);
  lstm::Lesson lesson = lstm::prepare(set, recipe);
  spdlog::info("Training an LSTM: a window of {} samples, layers of {} units", recipe.sizes.window,
               fmt::join(recipe.sizes.units, " and "));

  ProgressBar bar("LSTM");
  const auto watch = [&](const lstm::Trained& best) {
    bar.show(static_cast<double>(best.updates) / static_cast<double>(recipe.schedule.updates),
             fmt::format("validation error {:.3g}%", 100.0 * best.error));
    return !interrupted();
  };
  lesson.model.weights =
      lstm::train(recipe.sizes, lesson.model.weights, lesson.series, recipe.schedule, watch)
          .weights;
  return lstm::make_predictor(std::move(lesson.model));
}

std::unique_ptr<SampledPredictor> load_lstm(const v1::Lstm& file, const Shape& shape) {
  return lstm::make_predictor(lstm::read_model(file, shape));
}

}  // namespace seam
