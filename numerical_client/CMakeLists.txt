seam_add_library(PUBLIC seam_core PRIVATE Eigen3::Eigen)
add_subdirectory(opensees)
