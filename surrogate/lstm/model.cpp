#include "surrogate/lstm/model.hpp"

#include "proto/seam/v1/model.pb.h"
#include "surrogate/lstm/model_file.hpp"
#include "surrogate/lstm/runner.hpp"

namespace seam::lstm {
namespace {

class LstmPredictor final : public SampledPredictor {
 public:
  explicit LstmPredictor(Model model)
      : model_(std::make_shared<const Model>(std::move(model))),
        runner_(model_->sizes, model_->weights) {}

  std::unique_ptr<SampledPredictor> clone() const override {
    return std::make_unique<LstmPredictor>(*this);
  }

  void predict(std::span<const double> sample, std::span<double> outputs) override {
    run(&Runner::predict, sample, outputs);
  }

  void play(std::span<const double> samples, std::span<double> outputs) override {
    // In parts, so that a long history is not held twice.
    constexpr std::size_t part = 7680;
    const Sizes& sizes = model_->sizes;
    const std::size_t rows = samples.size() / sizes.channels;
    for (std::size_t row = 0; row < rows; row += part) {
      const std::size_t count = std::min(part, rows - row);
      run(&Runner::play, samples.subspan(row * sizes.channels, count * sizes.channels),
          outputs.subspan(row * sizes.outputs, count * sizes.outputs));
    }
  }

  void save(v1::Model& model) const override { write_model(*model_, *model.mutable_lstm()); }

 private:
  void run(decltype(&Runner::play) action, std::span<const double> samples,
           std::span<double> outputs) {
    const Scaling& scaling = model_->scaling;
    scaling.apply(samples, samples_);
    outputs_.resize(outputs.size());
    (runner_.*action)(samples_, outputs_);
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      outputs[i] = outputs_[i] * scaling.output_scale[i % scaling.output_scale.size()];
    }
    samples_.clear();  // So that a clone has nothing to copy.
    outputs_.clear();
  }

  std::shared_ptr<const Model> model_;
  Runner runner_;
  std::vector<float> samples_;
  std::vector<float> outputs_;
};

}  // namespace

void Scaling::apply(std::span<const double> samples, std::vector<float>& scaled) const {
  const std::size_t channels = channel_gain.size();
  for (std::size_t row = 0; row < samples.size(); row += channels) {
    for (std::size_t channel = 0; channel < channels; ++channel) {
      scaled.push_back(static_cast<float>((samples[row + channel] - channel_offset[channel]) *
                                          channel_gain[channel]));
    }
  }
}

std::unique_ptr<SampledPredictor> make_predictor(Model model) {
  return std::make_unique<LstmPredictor>(std::move(model));
}

}  // namespace seam::lstm
