#include "coordinator/placement.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/error.hpp"
#include "core/files/matrix_field.hpp"
#include "core/names.hpp"

namespace seam {
namespace {

using Entries = std::vector<SparseMatrix::Entry>;

/// The motion that the structure hands over: that of the entry's points, or their difference.
struct Offer {
  std::vector<Point> points;
  Entries from_structure;  // A row for each DOF of `points`.
  std::size_t size = 0;
};

Offer make_offer(const SubstructureEntry& entry, const Layout& layout) {
  const auto mask = entry.table.find("dofs");
  const std::vector<Dof> kept = mask ? mask->dofs() : std::vector<Dof>{};
  Offer offer;
  for (const std::size_t index : std::span(entry.points).subspan(entry.is_relative() ? 1 : 0)) {
    Point& point = offer.points.emplace_back(Point{layout.points()[index].name});
    for (const Dof dof : layout.points()[index].dofs) {
      const auto base = entry.is_relative() ? layout.find(entry.points[0], dof) : std::nullopt;
      if (mask && std::ranges::count(kept, dof) == 0) continue;
      const int row = static_cast<int>(offer.size++);
      point.dofs.push_back(dof);
      offer.from_structure.push_back({row, *layout.find(index, dof), 1.0});
      if (base) offer.from_structure.push_back({row, *base, -1.0});
    }
  }
  const std::vector<Dof> offered = dofs_of(offer.points);
  for (const Dof dof : kept) {
    if (std::ranges::count(offered, dof) == 0) {
      mask->reject(fmt::format("DOFs of its points, but none of them has {}", name_of(dof)));
    }
  }
  return offer;
}

/// Its rows are the node's x, y and z, in the structure's axes.
SparseMatrix read_rotation(const std::optional<Field>& field) {
  if (!field) return SparseMatrix::diagonal(Vector(3, 1.0));
  if (!field->is_table()) {
    SparseMatrix axes = read_matrix(*field, 3, 3, "the node's x, y and z in the structure's axes",
                                    [](int, int) { return dimension::none; });
    const SparseMatrix gap = axes * axes.transposed() + SparseMatrix::diagonal(Vector(3, -1.0));
    for (const auto& entry : gap.entries()) {
      if (std::abs(entry.value) > 2e-3) field->reject("rows of unit length, at right angles");
    }
    return axes;
  }
  field->allow_keys({"about", "degrees"});
  const int z =
      static_cast<int>(field->at("about").choice(std::vector<std::string>{"x", "y", "z"}));
  const int x = (z + 1) % 3;
  const int y = (z + 2) % 3;
  const double angle = field->at("degrees").number() * std::numbers::pi / 180.0;
  const auto exact = [](double value) { return std::abs(value) < 1e-14 ? 0.0 : value; };
  const double cosine = exact(std::cos(angle));
  const double sine = exact(std::sin(angle));
  return {3, 3, {{x, x, cosine}, {x, y, sine}, {y, x, -sine}, {y, y, cosine}, {z, z, 1.0}}};
}

/// For each of the node's points, the offer's: by name if the names are the same, else in order.
std::vector<std::size_t> match_points(const SubstructureEntry& entry, const Description& node,
                                      const Offer& offer) {
  if (node.points.size() != offer.points.size()) {
    entry.table.fail(
        fmt::format("substructure '{}' is given {} point(s) ({}), but its node has {} ({}).{}",
                    entry.name, offer.points.size(), list_names(names_of(offer.points)),
                    node.points.size(), list_names(names_of(node.points)),
                    node.points.size() == 1 && offer.points.size() == 2
                        ? " For a device on their relative motion, write `between` for `points`."
                        : " Give one for each of the node's."));
  }
  std::unordered_map<std::string, std::size_t> by_name;
  for (const Point& point : offer.points) by_name.emplace(point.name, by_name.size());
  std::vector<std::size_t> order;
  for (const Point& point : node.points) {
    if (const auto found = by_name.extract(point.name)) order.push_back(found.mapped());
  }
  if (by_name.empty()) return order;
  order.resize(node.points.size());
  std::iota(order.begin(), order.end(), 0);
  return order;
}

SparseMatrix rotate(const SubstructureEntry& entry, const Description& node, const Offer& offer,
                    const SparseMatrix& axes) {
  const std::vector<std::size_t> order = match_points(entry, node, offer);
  std::vector<int> first_column = {0};
  for (const Point& point : offer.points) {
    first_column.push_back(first_column.back() + static_cast<int>(point.dofs.size()));
  }
  const bool is_masked = entry.table.find("dofs").has_value();
  Entries entries;
  int row = 0;
  for (std::size_t i = 0; i < order.size(); ++i) {
    const Point& offered = offer.points[order[i]];
    const std::size_t before_point = entries.size();
    bool lacks_dof = false;
    for (const Dof dof : node.points[i].dofs) {
      const std::size_t before_dof = entries.size();
      for (const auto& [own_axis, axis, share] : axes.entries()) {
        const auto source =
            std::ranges::find(offered.dofs, static_cast<Dof>(axis + (is_rotation(dof) ? 3 : 0)));
        if (own_axis != static_cast<int>(axis_of(dof)) || source == offered.dofs.end()) continue;
        const auto column = first_column[order[i]] + (source - offered.dofs.begin());
        entries.push_back({row, static_cast<int>(column), share});
      }
      lacks_dof |= entries.size() == before_dof;
      ++row;
    }
    if (entries.size() == before_point || (lacks_dof && !is_masked)) {
      entry.table.fail(fmt::format(
          "the node of substructure '{}' has the DOFs {} at its point '{}', but is attached to {} "
          "at '{}'. Give the point those DOFs, hold the others at zero with dofs = [...], or turn "
          "the substructure with a rotation.",
          entry.name, list_dofs(node.points[i].dofs), node.points[i].name, list_dofs(offered.dofs),
          offered.name));
    }
  }
  return {static_cast<std::size_t>(row), offer.size, std::move(entries)};
}

SparseMatrix read_transform(const Field& field, const std::vector<Dof>& own, const Offer& offer) {
  const std::vector<Dof> offered = dofs_of(offer.points);
  return read_matrix(field, own.size(), offered.size(),
                     "a row for each DOF of the node, a column for each DOF of its points",
                     [&](int row, int column) {
                       return displacement_dimension(own[row]) /
                              displacement_dimension(offered[column]);
                     });
}

/// The specimen's value over the full-size one.
struct Scales {
  double displacement = 1.0;
  double rotation = 1.0;
  double force = 1.0;
  double moment = 1.0;
};

Scales read_scales(const std::optional<Field>& table) {
  if (!table) return {};
  table->allow_keys({"displacement", "rotation", "force", "moment"});
  const auto read = [&](std::string_view key, double otherwise) {
    return table->find(key) ? table->at(key).positive() : otherwise;
  };
  Scales scales{read("displacement", 1.0), read("rotation", 1.0), read("force", 1.0)};
  scales.moment = read("moment", scales.force * scales.displacement / scales.rotation);
  return scales;
}

void refuse_lost_base_motion(const SubstructureEntry& entry, const Description& node) {
  if (!node.needs_ground_motion) return;
  if (!entry.is_relative() && !entry.table.find("transform")) return;
  entry.table.fail(fmt::format(
      "substructure '{}' holds mass of its own, and so needs its absolute motion, which {} would "
      "hide. Attach it with points, and a rotation if it needs one.",
      entry.name, entry.is_relative() ? "between" : "a transform"));
}

}  // namespace

Placement place(const SubstructureEntry& entry, const Description& node, const Layout& layout) {
  refuse_lost_base_motion(entry, node);
  const Offer offer = make_offer(entry, layout);
  const std::vector<Dof> own = dofs_of(node.points);
  const auto transform = entry.table.find("transform");
  const auto rotation = entry.table.find("rotation");
  if (transform && rotation) rotation->fail("give either a rotation or a transform, not both.");
  const SparseMatrix axes = read_rotation(rotation);
  const SparseMatrix from_structure =
      (transform ? read_transform(*transform, own, offer) : rotate(entry, node, offer, axes)) *
      SparseMatrix(offer.size, layout.size(), offer.from_structure);

  std::vector<int> dofs;
  for (const auto& used : from_structure.entries()) dofs.push_back(used.column);
  std::ranges::sort(dofs);
  dofs.erase(std::unique(dofs.begin(), dofs.end()), dofs.end());
  Entries entries = from_structure.entries();
  for (auto& used : entries) {
    used.column = static_cast<int>(std::ranges::lower_bound(dofs, used.column) - dofs.begin());
  }
  const SparseMatrix map(own.size(), dofs.size(), std::move(entries));

  const Scales scales = read_scales(entry.table.find("scale"));
  Vector shrink;
  Vector enlarge;
  for (const Dof dof : own) {
    shrink.push_back(is_rotation(dof) ? scales.rotation : scales.displacement);
    enlarge.push_back(1.0 / (is_rotation(dof) ? scales.moment : scales.force));
  }
  return {std::move(dofs), SparseMatrix::diagonal(shrink) * map,
          map.transposed() * SparseMatrix::diagonal(enlarge), scales.displacement * axes};
}

}  // namespace seam
