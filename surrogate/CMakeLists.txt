find_package(ZLIB REQUIRED)

seam_add_library(PUBLIC seam_core PRIVATE seam_proto Eigen3::Eigen ZLIB::ZLIB)
