find_package(Eigen3 3.4 REQUIRED GLOBAL)
find_package(fmt REQUIRED GLOBAL)
find_package(spdlog REQUIRED GLOBAL)
find_package(nlohmann_json REQUIRED GLOBAL)
find_package(FastFloat REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(Spectra REQUIRED)

seam_add_library(
  PUBLIC fmt::fmt spdlog::spdlog Threads::Threads
  PRIVATE Eigen3::Eigen FastFloat::fast_float tomlplusplus::tomlplusplus Spectra::Spectra)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS
  "SEAM_VERSION=\"${PROJECT_VERSION}\"")
