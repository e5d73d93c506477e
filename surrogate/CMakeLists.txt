find_package(ZLIB REQUIRED)

seam_add_library(PUBLIC seam_core PRIVATE seam_proto Eigen3::Eigen ZLIB::ZLIB)

find_package(hwy REQUIRED GLOBAL)
target_link_libraries(seam_surrogate PRIVATE hwy::hwy)
