#pragma once

#include <memory>
#include <span>

namespace seam {

namespace v1 {
class Model;
}

/// A trained function from the history of samples (see Shape) to the outputs, in SI units, at any
/// time step. Copies share their weights, and each has a state of its own. It begins at rest.
///
/// `time_step` is the time since the last `advance`, over which the sample changed linearly. At 0
/// the change is taken as slow: so it is for the first sample, in statics, and without time.
class Predictor {
 public:
  virtual ~Predictor() = default;

  /// A copy, in the same state.
  virtual std::unique_ptr<Predictor> clone() const = 0;
  /// The outputs if `sample` came next. The state stays as it is.
  virtual void predict(std::span<const double> sample, double time_step,
                       std::span<double> outputs) = 0;
  virtual void advance(std::span<const double> sample, double time_step) = 0;
  /// Predicts and advances through rows of samples, each `time_step` after the one before.
  virtual void play(std::span<const double> samples, double time_step,
                    std::span<double> outputs) = 0;
  /// Writes the weights into their field of the model file.
  virtual void save(v1::Model& model) const = 0;
};

/// The same for a function that knows only the step that it was trained at, as a recurrent network
/// does. `at_any_step` makes a Predictor of it.
class SampledPredictor {
 public:
  virtual ~SampledPredictor() = default;

  virtual std::unique_ptr<SampledPredictor> clone() const = 0;
  /// The outputs if `sample` came next. The state stays as it is.
  virtual void predict(std::span<const double> sample, std::span<double> outputs) = 0;
  /// Advances through any number of rows of samples, and writes a row of outputs for each.
  virtual void play(std::span<const double> samples, std::span<double> outputs) = 0;
  virtual void save(v1::Model& model) const = 0;
};

}  // namespace seam
