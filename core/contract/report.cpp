#include "core/contract/report.hpp"

#include <fmt/format.h>

#include "core/contract/subject.hpp"
#include "core/dynamics/vectors.hpp"
#include "core/names.hpp"

namespace seam {
namespace {

std::string line(std::string_view heading, const std::vector<std::string>& items) {
  return items.empty() ? "" : fmt::format("  {:<22}{}\n", heading, list_names(items));
}

std::vector<std::string> list_points(const std::vector<Point>& points) {
  std::vector<std::string> items;
  for (const Point& point : points)
    items.push_back(fmt::format("{} ({})", point.name, list_dofs(point.dofs)));
  return items;
}

std::vector<std::string> list_signals(const std::vector<Signal>& signals) {
  std::vector<std::string> items;
  for (const auto& [name, unit, default_value] : signals) {
    items.push_back(name + (unit.empty() ? "" : " (" + unit + ")") +
                    (default_value ? fmt::format(" = {:g} by default", *default_value) : ""));
  }
  return items;
}

std::vector<std::string> list_traits(const Description& node) {
  std::vector<std::string> items = {node.can_revert ? "can revert" : "cannot revert",
                                    node.can_reset ? "can reset" : "cannot reset"};
  if (node.needs_ground_motion) items.emplace_back("needs the ground motion");
  if (node.measures_motion) items.emplace_back("measures its motion");
  if (node.is_hardware)
    items.emplace_back(node.is_simulated ? "simulates hardware" : "is hardware");
  if (node.is_real_time) items.emplace_back("runs in real time");
  if (node.can_rehearse) items.emplace_back("can rehearse");
  return items;
}

std::vector<std::string> list_matrices(const Matrices& matrices) {
  std::vector<std::string> items;
  const auto add = [&](std::string_view name, const SparseMatrix& matrix) {
    if (matrix.rows() == 0) return;
    items.push_back(fmt::format("{} {}{:.6g}", name, matrix.rows() > 1 ? "up to " : "",
                                largest_magnitude(matrix.diagonal())));
  };
  add("stiffness", matrices.stiffness);
  add("damping", matrices.damping);
  add("mass", matrices.mass);
  if (items.empty()) items.emplace_back("nothing");
  return items;
}

}  // namespace

std::string describe_node(std::unique_ptr<Substructure> node, double step) {
  const Description description = node->describe();
  const bool is_batch_solver = node->batch_solver() != nullptr;
  std::string text = description.kind + "\n" + line("points", list_points(description.points)) +
                     line("inputs", list_signals(description.inputs)) +
                     line("outputs", list_signals(description.outputs));
  if (largest_magnitude(description.own_mass) > 0.0)
    text += line("own mass in x, y, z",
                 {fmt::format("{:.7g} kg", fmt::join(description.own_mass, ", "))});
  if (is_batch_solver) return text + line("it", {"solves whole histories, and takes no steps"});
  text += line("it", list_traits(description));
  if (may_be_specimen(description)) return text;

  contract::Subject subject(std::move(node), step);
  const Declaration& declared = subject.declared();
  text += line("declares for a step", list_matrices(declared.step));
  if (declared.slow) text += line("and for slow motion", list_matrices(*declared.slow));
  subject.stop();
  return text;
}

std::string describe_findings(const std::vector<Finding>& findings) {
  constexpr std::array verdicts = {"kept", "BROKEN", "not checked"};
  std::string text;
  for (const auto& [clause, verdict, evidence, advice] : findings) {
    text += fmt::format("  {:<22}{}: {}\n", clause, verdicts[static_cast<std::size_t>(verdict)],
                        evidence);
    if (!advice.empty()) text += fmt::format("    {}\n", advice);
  }
  return text;
}

}  // namespace seam
