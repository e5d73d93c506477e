#pragma once

#include <filesystem>

#include "core/files/field.hpp"
#include "core/substructure.hpp"

namespace seam {

/// Reads and checks a node file, by the table from its `kind` to a class. Throws Error (input).
SubstructureFactory load_node(const std::filesystem::path& file);

/// Enters a node file's `kind` in the table.
struct NodeKindEntry {
  NodeKindEntry(std::string kind, SubstructureFactory (*read)(const Field& file));
};

/// Enters a node that is not a TOML file. `read` returns an empty factory for another's file.
struct NodeFormatEntry {
  explicit NodeFormatEntry(SubstructureFactory (*read)(const std::filesystem::path& file));
};

}  // namespace seam
