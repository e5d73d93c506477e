add_executable(lstm_speed speed.cpp)
target_link_libraries(lstm_speed PRIVATE seam_surrogate seam_proto)
