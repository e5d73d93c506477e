#include "cli/node_kinds.hpp"

#include "core/names.hpp"

namespace seam {
namespace {

struct NodeKind {
  std::string name;
  SubstructureFactory (*read)(const Field& file);
};

std::vector<NodeKind>& node_kinds() {
  static std::vector<NodeKind> all;
  return all;
}

auto& node_formats() {
  static std::vector<SubstructureFactory (*)(const std::filesystem::path&)> all;
  return all;
}

}  // namespace

NodeKindEntry::NodeKindEntry(std::string kind, SubstructureFactory (*read)(const Field&)) {
  node_kinds().push_back({std::move(kind), read});
}

NodeFormatEntry::NodeFormatEntry(SubstructureFactory (*read)(const std::filesystem::path&)) {
  node_formats().push_back(read);
}

SubstructureFactory load_node(const std::filesystem::path& file) {
  for (const auto read : node_formats()) {
    if (SubstructureFactory factory = read(file)) return factory;
  }
  const Field top = Field::read(file);
  return node_kinds()[top.at("kind").choice(names_of(node_kinds()))].read(top);
}

}  // namespace seam
