cmake_minimum_required(VERSION 3.24)
project(Seam VERSION 0.1.0 LANGUAGES C CXX)

option(SEAM_TESTS "Build the tests" OFF)
option(SEAM_BENCHMARKS "Build the benchmarks" OFF)
option(SEAM_FUZZ "Build the fuzzers, with clang" OFF)
option(SEAM_WERROR "Treat warnings as errors" OFF)
option(SEAM_NATIVE "Tune for this machine's processor; turn off for a package or an image" ON)

include(cmake/toolchain.cmake)
include(cmake/targets.cmake)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

foreach(folder IN ITEMS
    core proto transport coordinator substructure_server numerical_client surrogate console)
  add_subdirectory(${folder})
  list(APPEND seam_libraries seam_${folder})
endforeach()
add_subdirectory(cli)
add_subdirectory(python)
include(cmake/install.cmake)

if(SEAM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(SEAM_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
if(SEAM_TESTS OR SEAM_FUZZ)
  add_subdirectory(fuzz)
endif()
