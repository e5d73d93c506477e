# The workers travel inside the seam program, so that there is nothing to install beside it.
add_library(seam_tcl_fork MODULE tcl_fork.c)

set(embedded ${CMAKE_CURRENT_BINARY_DIR}/workers.cpp)
add_custom_command(OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} -Doutput=${embedded}
    -Dpython_worker=${CMAKE_CURRENT_SOURCE_DIR}/worker.py
    -Dtcl_worker=${CMAKE_CURRENT_SOURCE_DIR}/worker.tcl
    -Dtcl_fork_library=$<TARGET_FILE:seam_tcl_fork>
    -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS embed.cmake worker.py worker.tcl seam_tcl_fork)
add_library(seam_opensees_workers STATIC ${embedded})
target_include_directories(seam_opensees_workers PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(seam_numerical_client PRIVATE seam_opensees_workers)
