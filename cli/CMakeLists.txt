find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(seam ${sources})
target_link_libraries(seam PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json ${seam_libraries})
# Parsing a command line is not worth the optimiser's time.
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O0)
