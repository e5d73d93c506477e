#include "surrogate/lstm/model_file.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "proto/seam/v1/lstm.pb.h"

namespace seam::lstm {
namespace {

using google::protobuf::RepeatedField;

/// The file holds the transposes of three groups of a matrix's rows.
void write_matrix(const Matrix& matrix, std::size_t inputs, RepeatedField<float>& by_input,
                  RepeatedField<float>& bias, RepeatedField<float>& by_hidden) {
  for (std::size_t column = 0; column < matrix.columns(); ++column) {
    for (std::size_t row = 0; row < matrix.rows(); ++row) {
      (row < inputs ? by_input : row == inputs ? bias : by_hidden).Add(matrix[row][column]);
    }
  }
}

template <typename Number>
void check_numbers(const RepeatedField<Number>& numbers, std::size_t count, std::string_view name) {
  if (static_cast<std::size_t>(numbers.size()) != count) {
    throw Error(ErrorKind::input,
                "the LSTM's {} holds {} numbers; expected {}. lstm.proto gives the layout.", name,
                numbers.size(), count);
  }
  if (!std::all_of(numbers.begin(), numbers.end(), [](Number x) { return std::isfinite(x); })) {
    throw Error(ErrorKind::input,
                "the LSTM's {} holds a number that is not finite. Train it again.", name);
  }
}

Matrix read_matrix(const RepeatedField<float>& by_input, const RepeatedField<float>& bias,
                   const RepeatedField<float>& by_hidden) {
  const auto columns = static_cast<std::size_t>(bias.size());
  const auto inputs = static_cast<std::size_t>(by_input.size()) / columns;
  Matrix matrix(inputs + 1 + static_cast<std::size_t>(by_hidden.size()) / columns, columns);
  const float* next_input = by_input.data();
  const float* next_bias = bias.data();
  const float* next_hidden = by_hidden.data();
  for (std::size_t column = 0; column < columns; ++column) {
    for (std::size_t row = 0; row < matrix.rows(); ++row) {
      matrix[row][column] = *(row < inputs    ? next_input
                              : row == inputs ? next_bias
                                              : next_hidden)++;
    }
  }
  return matrix;
}

Vector read_vector(const RepeatedField<double>& numbers, std::size_t count, std::string_view name) {
  check_numbers(numbers, count, name);
  return {numbers.begin(), numbers.end()};
}

}  // namespace

void write_model(const Model& model, v1::Lstm& file) {
  const Sizes& sizes = model.sizes;
  const Scaling& scaling = model.scaling;
  file.Clear();
  file.set_window(static_cast<std::uint32_t>(sizes.window));
  file.mutable_channel_offset()->Add(scaling.channel_offset.begin(), scaling.channel_offset.end());
  file.mutable_channel_gain()->Add(scaling.channel_gain.begin(), scaling.channel_gain.end());
  file.mutable_output_scale()->Add(scaling.output_scale.begin(), scaling.output_scale.end());
  for (std::size_t index = 0; index < sizes.layers(); ++index) {
    v1::LstmLayer& layer = *file.add_layers();
    layer.set_units(static_cast<std::uint32_t>(sizes.units[index]));
    write_matrix(model.weights[index], sizes.inputs(index), *layer.mutable_input_weight(),
                 *layer.mutable_bias(), *layer.mutable_recurrent_weight());
  }
  write_matrix(model.weights.back(), sizes.inputs(sizes.layers()), *file.mutable_linear_weight(),
               *file.mutable_output_bias(), *file.mutable_output_weight());
}

Model read_model(const v1::Lstm& file, const Shape& shape) {
  Model model = {.sizes = {.channels = shape.channels(),
                           .window = check_size(file.window(), longest_window, "window"),
                           .outputs = shape.outputs,
                           .linear_path = !file.linear_weight().empty()},
                 .scaling = {read_vector(file.channel_offset(), shape.channels(), "channel_offset"),
                             read_vector(file.channel_gain(), shape.channels(), "channel_gain"),
                             read_vector(file.output_scale(), shape.outputs, "output_scale")}};
  Sizes& sizes = model.sizes;
  check_size(static_cast<std::size_t>(file.layers_size()), most_layers, "number of layers");
  for (const v1::LstmLayer& layer : file.layers()) {
    const std::size_t index = sizes.layers();
    const auto name = [&](const char* field) { return fmt::format("layers[{}].{}", index, field); };
    const std::size_t units = check_size(layer.units(), most_units, name("units"));
    sizes.units.push_back(units);
    check_numbers(layer.input_weight(), 4 * units * sizes.inputs(index), name("input_weight"));
    check_numbers(layer.recurrent_weight(), 4 * units * units, name("recurrent_weight"));
    check_numbers(layer.bias(), 4 * units, name("bias"));
    model.weights.push_back(
        read_matrix(layer.input_weight(), layer.bias(), layer.recurrent_weight()));
  }
  check_numbers(file.linear_weight(), sizes.outputs * sizes.inputs(sizes.layers()),
                "linear_weight");
  check_numbers(file.output_bias(), sizes.outputs, "output_bias");
  check_numbers(file.output_weight(), sizes.outputs * sizes.units.back(), "output_weight");
  model.weights.push_back(
      read_matrix(file.linear_weight(), file.output_bias(), file.output_weight()));
  return model;
}

}  // namespace seam::lstm
