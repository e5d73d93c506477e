add_executable(lssvm_step step.cpp)
target_link_libraries(lssvm_step PRIVATE seam_surrogate)
