#include "core/version.hpp"

namespace seam {

const char* version() { return SEAM_VERSION; }

}  // namespace seam
