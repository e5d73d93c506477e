#pragma once

#include "surrogate/lstm/model.hpp"

namespace seam::v1 {
class Lstm;
}

namespace seam::lstm {

void write_model(const Model& model, v1::Lstm& file);
/// Throws Error (input) if a size does not fit `shape` or the others, or a number is not finite.
Model read_model(const v1::Lstm& file, const Shape& shape);

}  // namespace seam::lstm
