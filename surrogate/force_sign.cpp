#include "surrogate/force_sign.hpp"

#include "core/error.hpp"
#include "surrogate/passive_fit.hpp"

namespace seam {

void check_force_signs(const std::vector<Recording>& recordings) {
  const ModelLayout& layout = recordings.front().layout;
  if (layout.points.empty()) return;
  const PassiveFit::Elements elements{layout.base_motion ? force_frequency(recordings) : 0.0,
                                      !layout.base_motion};
  for (std::size_t axis = 0; axis < layout.axes; ++axis) {
    const PassiveFit fit(recordings, axis, elements);
    // In a sine, a mass passes for a negative spring, so it takes part only where it can be learnt.
    const bool mass = layout.base_motion || layout.has_acceleration(axis);
    const double as_given = fit.solve({.mass = mass}).misfit;
    const double turned = fit.solve({.mass = mass, .reversed = true}).misfit;
    if (!(turned < 0.5 * as_given && as_given - turned > 0.05)) continue;
    throw Error(
        ErrorKind::input,
        "By '{}', the specimen gives out energy or has a negative {}, so the sign of that force is "
        "probably reversed. Seam takes the force that is applied to the specimen: +k u for a "
        "spring, +m a for a mass. Turn it with --reverse \"{}\". If the specimen really is active "
        "or unstable, give --allow-active.",
        layout.outputs[axis].name, layout.base_motion ? "mass" : "stiffness",
        layout.outputs[axis].name);
  }
}

}  // namespace seam
