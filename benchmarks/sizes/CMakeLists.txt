find_package(FastFloat REQUIRED)
find_package(tomlplusplus REQUIRED)

add_executable(sizes_floor floor.cpp)
target_link_libraries(sizes_floor PRIVATE seam_core FastFloat::fast_float tomlplusplus::tomlplusplus)

add_executable(sizes_oscillator oscillator.cpp)
target_link_libraries(sizes_oscillator PRIVATE seam_core FastFloat::fast_float)
