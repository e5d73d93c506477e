find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

# Tests spend their time in the libraries, and compile three times sooner unoptimised.
add_compile_options(-O0)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(seam_test_support STATIC ${support_sources})
target_link_libraries(seam_test_support PUBLIC
  seam_core GTest::gmock GTest::gtest rapidcheck nlohmann_json::nlohmann_json Eigen3::Eigen)
set_source_files_properties(support/paths.cpp PROPERTIES COMPILE_DEFINITIONS
  "SEAM_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")

# One executable, <folder>_tests, for each folder here.
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
list(REMOVE_ITEM folders support)
foreach(folder IN LISTS folders)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(NOT sources)
    continue()
  endif()
  add_executable(${folder}_tests ${sources})
  target_link_libraries(${folder}_tests PRIVATE
    seam_test_support GTest::gmock_main ${seam_libraries})
  add_dependencies(${folder}_tests seam)
  gtest_discover_tests(${folder}_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
    PROPERTIES TIMEOUT 300 ENVIRONMENT RC_PARAMS=seed=1)
endforeach()

# One test for each file of tests/python. Debian's modules are for its own interpreter.
set(SEAM_PYTHON /usr/bin/python3 CACHE FILEPATH "A Python with grpcio, protobuf, numpy and pytest")
file(GLOB python_tests CONFIGURE_DEPENDS python/test_*.py)
foreach(file IN LISTS python_tests)
  get_filename_component(name ${file} NAME_WE)
  add_test(NAME Python.${name} COMMAND ${CMAKE_COMMAND} -E env
    SEAM_PROGRAM=$<TARGET_FILE:seam> PYTHONPATH=${PROJECT_SOURCE_DIR}/python
    PYTHONDONTWRITEBYTECODE=1 PYTEST_DISABLE_PLUGIN_AUTOLOAD=1
    ${SEAM_PYTHON} -m pytest -p no:cacheprovider ${file})
  set_tests_properties(Python.${name} PROPERTIES TIMEOUT 300)
endforeach()
