add_executable(timer_loop timer_loop.cpp)
target_link_libraries(timer_loop PRIVATE seam_core)
