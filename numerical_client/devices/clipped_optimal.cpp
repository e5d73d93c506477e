#include "numerical_client/devices/clipped_optimal.hpp"

#include <fmt/core.h>

#include "core/dynamics/vectors.hpp"
#include "numerical_client/files/spring_keys.hpp"

namespace seam {
namespace {

struct Feedback {
  Vector displacement_gains;
  Vector velocity_gains;
  double most_voltage = 0.0;
};

class ClippedOptimal final : public LocalSubstructure {
 public:
  ClippedOptimal(Description description, Feedback feedback)
      : LocalSubstructure(std::move(description)), feedback_(std::move(feedback)) {}

  Declaration start(const Setup&) override {
    const std::size_t size = feedback_.velocity_gains.size();
    return {{SparseMatrix(size, size)}};
  }
  void commit(const Motion&) override {}
  void reset() override {}

 private:
  void respond(const Command& command, Answer& answer) override {
    const double wanted = dot(feedback_.displacement_gains, command.motion.displacement) +
                          dot(feedback_.velocity_gains, command.motion.velocity);
    const double force = command.inputs[0];
    answer.outputs[0] = (wanted - force) * force > 0.0 ? feedback_.most_voltage : 0.0;
    answer.outputs[1] = wanted;
  }

  Feedback feedback_;
};

}  // namespace

SubstructureFactory read_clipped_optimal_node(const Field& file) {
  file.allow_keys({"kind", "title", "dof", "displacement_gain", "velocity_gain", "max_voltage"});
  Feedback feedback{.most_voltage = file.at("max_voltage").positive()};
  Description description{.kind = "clipped-optimal",
                          .inputs = {{"force", "N"}},
                          .outputs = {{"voltage", "V"}, {"wanted_force", "N"}},
                          .can_revert = true,
                          .can_reset = true};
  const Dof dof = read_dof(file);
  const Dimension gain = dimension::force / displacement_dimension(dof);
  for (const Field& item : file.at("velocity_gain").items()) {
    feedback.velocity_gains.push_back(item.number(gain));
    description.points.push_back({fmt::format("sensor{}", description.points.size() + 1), {dof}});
  }
  for (const Field& item : file.items("displacement_gain"))
    feedback.displacement_gains.push_back(item.number(gain));
  if (!file.find("displacement_gain"))
    feedback.displacement_gains.resize(description.points.size());
  if (description.points.empty() ||
      feedback.displacement_gains.size() != description.points.size()) {
    file.at("velocity_gain")
        .reject("a gain for each point, as many as there are in displacement_gain");
  }
  return [=] { return std::make_unique<ClippedOptimal>(description, feedback); };
}

}  // namespace seam
