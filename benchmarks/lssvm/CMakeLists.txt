add_executable(lssvm_step step.cpp)
target_link_libraries(lssvm_step PRIVATE seam_surrogate)
add_executable(lssvm_floor floor.cpp)
target_link_libraries(lssvm_floor PRIVATE seam_core Eigen3::Eigen)
