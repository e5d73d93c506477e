#include "coordinator/damping.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "coordinator/base_motion.hpp"
#include "core/error.hpp"
#include "core/names.hpp"

namespace seam {
namespace {

constexpr std::size_t most_modal_dofs = 2000;
constexpr std::size_t most_rigid_modes = 6;

double read_ratio(const Field& field) {
  if (field.non_negative() >= 1.0) {
    field.reject("a share of critical damping, below 1", "For 5%, write 0.05.");
  }
  return field.number();
}

}  // namespace

DampingRule::DampingRule(const Field& table, const Experiment& experiment) : table_(table) {
  table.allow_keys(
      {"kind", "substructures", "ratio", "modes", "periods", "mass_factor", "stiffness_factor"});
  is_modal_ = table.at("kind").choice(std::vector<std::string>{"rayleigh", "modal"}) == 1;
  const std::vector<std::string> names = names_of(experiment.substructures);
  for (const Field& name : table.items("substructures")) {
    substructures_.push_back(name.choice(names));
    if (std::ranges::count(substructures_, substructures_.back()) > 1)
      name.reject("each name once");
    names_.push_back(names[substructures_.back()]);
  }
  for (const Field& ratio : table.items("ratio")) ratios_.push_back(read_ratio(ratio));
  for (const Field& mode : table.items("modes")) modes_.push_back(mode.integer(1, most_modal_dofs));
  for (const Field& period : table.items("periods")) periods_.push_back(period.positive());
  if (is_modal_) {
    table.allow_keys({"kind", "substructures", "ratio", "modes"});
    if (ratios_.empty()) table.fail("modal damping needs a ratio, such as ratio = 0.05.");
    if (ratios_.size() > 1 && !modes_.empty() && ratios_.size() != modes_.size()) {
      table.at("ratio").reject("one ratio, or one for each of the modes");
    }
  } else {
    read_rayleigh();
  }
  if (substructures_.empty() && !(factors_ && factors_->stiffness_factor == 0.0)) {
    table.fail(fmt::format(
        "damping needs the substructures that it covers, such as substructures = [\"{}\"]. Leave "
        "out dampers and isolators, whose initial stiffness would add damping that isn't there.",
        names.empty() ? "frame" : names.front()));
  }
}

void DampingRule::read_rayleigh() {
  const auto mass = table_.find("mass_factor");
  const auto stiffness = table_.find("stiffness_factor");
  const std::size_t anchors = modes_.size() + periods_.size();
  if ((mass || stiffness) && ratios_.empty() && anchors == 0) {
    factors_ = {mass ? mass->non_negative() : 0.0, stiffness ? stiffness->non_negative() : 0.0};
  } else if (mass || stiffness || ratios_.empty() || anchors > 2 || ratios_.size() > anchors ||
             modes_.empty() == periods_.empty()) {
    table_.fail(
        "Rayleigh damping needs a ratio at one or two modes (ratio = 0.02, modes = [1, 2]) or "
        "periods, or else mass_factor and stiffness_factor.");
  }
}

DampingRule::Covered DampingRule::gather(const Assembly& assembly, const Vector& masses) const {
  Vector reached = substructures_.empty() ? masses : Vector(masses.size());
  Covered covered{SparseMatrix(masses.size(), masses.size())};
  for (const std::size_t index : substructures_) {
    const Assembly::Member& member = assembly.members()[index];
    for (const int dof : member.part.placement.dofs) reached[dof] = masses[dof];
    const Matrices slow = member.in_structure(member.declared.in_slow_motion());
    covered.stiffness = covered.stiffness + slow.stiffness;
    covered.slow_mass = covered.slow_mass + slow.mass;
    covered.mass = covered.mass + member.in_structure({.mass = member.declared.step.mass}).mass;
  }
  covered.mass = covered.mass + SparseMatrix::diagonal(reached);
  covered.slow_mass = covered.slow_mass + SparseMatrix::diagonal(reached);
  return covered;
}

std::vector<Mode> DampingRule::vibrating_modes(const Covered& covered, std::size_t count) const {
  std::vector<Mode> modes =
      lowest_modes(covered.stiffness, covered.slow_mass, count + most_rigid_modes);
  std::erase_if(modes, [](const Mode& mode) { return mode.frequency == 0.0; });
  const std::size_t highest = modes_.empty() ? ratios_.size() : std::ranges::max(modes_);
  if (modes.size() < highest) {
    table_.fail(fmt::format("damping names mode {}, but {} and the masses there have {} mode(s).",
                            highest, list_names(names_), modes.size()));
  }
  modes.resize(std::min(modes.size(), count));
  return modes;
}

bool DampingRule::hold_at_base(Covered& covered, const SparseMatrix& whole_stiffness) const {
  const std::optional<BaseMotion> base =
      find_base_motion(covered.stiffness, whole_stiffness + -1.0 * covered.stiffness);
  if (!base) {
    table_.fail(fmt::format(
        "only other substructures hold {} to the ground, at too many DOFs for Rayleigh's mass term "
        "to follow that base. In place of the ratio, give stiffness_factor alone.",
        list_names(names_)));
  }
  if (base->amounts.is_zero()) return false;
  // Once held, it would seem to have a mode more for each rigid motion.
  if (!modes_.empty()) vibrating_modes(covered, std::ranges::max(modes_));
  covered = {covered.stiffness + base->amounts.transposed() * base->amounts,
             base->relative(covered.mass), base->relative(covered.slow_mass)};
  return true;
}

Vector DampingRule::anchor_periods(const Covered& covered) const {
  if (modes_.empty()) return periods_;
  const std::vector<Mode> modes = vibrating_modes(covered, std::ranges::max(modes_));
  Vector periods;
  for (const std::size_t number : modes_) periods.push_back(modes[number - 1].period());
  return periods;
}

DampingRule::Result DampingRule::rayleigh(Covered covered,
                                          const SparseMatrix& whole_stiffness) const {
  const SparseMatrix stiffness = covered.stiffness;
  Rayleigh factors = factors_.value_or(Rayleigh{});
  std::string anchors;
  if (!factors_) {
    const bool floats = hold_at_base(covered, whole_stiffness);
    const Vector periods = anchor_periods(covered);
    const double first = 2.0 * std::numbers::pi / periods.front();
    const double second = 2.0 * std::numbers::pi / periods.back();
    factors = std::abs(second - first) > 1e-6 * first
                  ? Rayleigh::through(first, ratios_.front(), second, ratios_.back())
                  : Rayleigh{ratios_.front() * first, ratios_.front() / first};
    anchors = fmt::format(", for {:.3g}% at {:.4g} s and {:.3g}% at {:.4g} s{}",
                          100 * ratios_.front(), periods.front(), 100 * ratios_.back(),
                          periods.back(), floats ? ", on the motion relative to its base" : "");
    if (factors.mass_factor < 0.0 || factors.stiffness_factor < 0.0) {
      table_.at("ratio").reject("ratios closer together; these would feed energy to other modes");
    }
  }
  return {factors.mass_factor * covered.mass + factors.stiffness_factor * stiffness,
          fmt::format("Rayleigh on {}: {:.6g} M + {:.6g} K{}",
                      names_.empty() ? "all point masses" : list_names(names_), factors.mass_factor,
                      factors.stiffness_factor, anchors)};
}

DampingRule::Result DampingRule::modal(const Covered& covered) const {
  const std::size_t size = covered.mass.rows();
  if (size > most_modal_dofs) {
    table_.fail(
        fmt::format("modal damping fills its matrix, and takes up to {} DOFs; there are {}. "
                    "Take Rayleigh damping.",
                    most_modal_dofs, size));
  }
  const std::vector<Mode> found =
      vibrating_modes(covered, modes_.empty() ? size : std::ranges::max(modes_));
  std::vector<Mode> modes = modes_.empty() ? found : std::vector<Mode>{};
  for (const std::size_t number : modes_) modes.push_back(found[number - 1]);
  Vector ratios = ratios_;
  ratios.resize(modes.size(), ratios_.back());
  return {modal_damping(covered.slow_mass, modes, ratios),
          fmt::format("modal on {}: {} mode(s), the first {:.3g}% at {:.4g} s", list_names(names_),
                      modes.size(), 100 * ratios.front(), modes.front().period())};
}

DampingRule::Result DampingRule::apply(const Assembly& assembly, const Equation& whole) const {
  const Covered covered = gather(assembly, whole.mass.diagonal());
  return is_modal_ ? modal(covered) : rayleigh(covered, whole.declared.in_slow_motion().stiffness);
}

}  // namespace seam
