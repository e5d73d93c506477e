#pragma once

#include <string_view>

namespace seam::opensees {

// The bytes of worker.py, of worker.tcl, and of the library made of tcl_commands.c.
extern const std::string_view python_worker;
extern const std::string_view tcl_worker;
extern const std::string_view tcl_library;

}  // namespace seam::opensees
