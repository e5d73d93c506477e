seam_add_library(PUBLIC seam_core PRIVATE Eigen3::Eigen)
add_subdirectory(opensees)
# Only -O3 gives vector instructions to loops of unknown length.
set_source_files_properties(solver/condensed.cpp PROPERTIES COMPILE_OPTIONS -O3)
