#pragma once

#include "core/signals/waveforms.hpp"

namespace seam {

/// A sum of `tones` sines of amplitude 1 and random phase, one at a random place in each equal part
/// of the band, so that it never repeats. It has `samples` values, a step apart from t = 0.
Waveform multisine(Band band, std::size_t tones, std::size_t samples, double step, Random& random);

}  // namespace seam
