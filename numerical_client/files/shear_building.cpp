#include <set>

#include <fmt/core.h>

#include "core/names.hpp"
#include "numerical_client/files/finish.hpp"
#include "numerical_client/kinds.hpp"

namespace seam::solver {
namespace {

constexpr std::int64_t most_storeys = 1'000'000;

/// The keys that hold one value for all the storeys, or a list with one for each.
class Storeys {
 public:
  Storeys(const Field& file, const Keys& keys) {
    if (const auto count = file.find("storeys")) count_ = count->integer(1, most_storeys);
    for (const std::string& key : keys) {
      const auto field = file.find(key);
      if (!field) continue;
      const std::size_t size = (values_[key] = field->items()).size();
      if (!field->is_list()) continue;
      if (count_ == 0) count_ = size;
      if (size != count_ || size == 0) {
        field->reject(fmt::format("one value, or one for each of the {} storeys", count_));
      }
    }
    if (count_ == 0) file.fail("the file needs 'storeys', or a list with a value for each storey.");
  }

  std::size_t count() const { return count_; }
  std::optional<Field> find(std::string_view key, std::size_t storey) const {
    const auto found = values_.find(key);
    if (found == values_.end()) return std::nullopt;
    return found->second[found->second.size() == 1 ? 0 : storey];
  }

 private:
  std::size_t count_ = 0;
  std::map<std::string, std::vector<Field>, std::less<>> values_;
};

/// Floor 0 is the base, which moves only if it is in the interface.
void add_floors(const Field& file, std::size_t storeys, Dof dof, Builder& builder) {
  std::vector<int> exposed;
  std::set<int> seen;
  for (const Field& item : file.items("interface")) {
    exposed.push_back(static_cast<int>(item.integer(0, static_cast<std::int64_t>(storeys))));
    if (!seen.insert(exposed.back()).second) item.reject("each floor once");
  }
  if (const auto interface = file.find("interface"); interface && exposed.empty()) {
    interface->reject("the number of at least one floor");
  }
  builder.add_point({"base", seen.contains(0) ? std::vector{dof} : std::vector<Dof>{}});
  for (std::size_t floor = 1; floor <= storeys; ++floor) {
    const int point =
        builder.add_point({floor == storeys ? "roof" : fmt::format("floor{}", floor), {dof}});
    if (seen.empty()) exposed.push_back(point);
  }
  for (const int floor : exposed) builder.expose(floor, {dof});
}

}  // namespace

Model read_shear_building_model(const Field& file) {
  const Dof dof = read_dof(file);
  const Keys storey_keys = spring_keys(dof) + Keys{"mass"};
  file.allow_keys(large_model_keys + storey_keys + Keys{"dof", "storeys", "interface", "outputs"});
  file.at("stiffness");
  const Storeys storeys(file, storey_keys);
  std::array<bool, 2> is_wanted{};
  for (const Field& item : file.items("outputs"))
    is_wanted[item.choice(Keys{"drift", "shear"})] = true;

  Builder builder;
  add_floors(file, storeys.count(), dof, builder);
  const Measures& measures = Measures::of(dof);
  for (int floor = 1; floor <= static_cast<int>(storeys.count()); ++floor) {
    const FindKey find = [&](std::string_view key) { return storeys.find(key, floor - 1); };
    const Spring spring = read_spring(file, find, dof);
    const Form drift = builder.motion(floor, dof) - builder.motion(floor - 1, dof);
    const Quantity shear = builder.add_spring(drift, spring.law, spring.dashpot);
    if (const auto mass = find("mass")) {
      builder.add_mass(floor, dof, mass->non_negative(mass_dimension(dof)));
    }
    if (is_wanted[0]) {
      builder.add_output({fmt::format("drift{}", floor), measures.deformation_unit}, {drift});
    }
    if (is_wanted[1])
      builder.add_output({fmt::format("shear{}", floor), measures.force_unit}, shear);
  }
  return finish_model(file, builder.build("shear-building"));
}

SubstructureFactory read_shear_building_node(const Field& file) {
  return factory_of(file, read_shear_building_model(file));
}

}  // namespace seam::solver
