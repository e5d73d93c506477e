#pragma once

#include <cstdlib>

#include "tests/support/paths.hpp"

/// scripts/test sets this variable, and puts that folder in PATH.
#define SEAM_REQUIRE_OPENSEES() \
  SEAM_REQUIRE(std::getenv("SEAM_OPENSEES_DIR"), "OpenSees (SEAM_OPENSEES_DIR)")
