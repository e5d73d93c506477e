#include "cli/node_kinds.hpp"
#include "surrogate/model.hpp"
#include "surrogate/node.hpp"

namespace seam {
namespace {

const NodeFormatEntry entry([](const std::filesystem::path& file) {
  return is_model_file(file) ? load_surrogate(file) : SubstructureFactory();
});

}  // namespace
}  // namespace seam
