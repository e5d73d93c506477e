# Makes the library seam_<folder> of every .cpp file under the current folder.
function(seam_add_library)
  get_filename_component(folder ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(seam_${folder} STATIC ${sources})
  target_include_directories(seam_${folder} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(seam_${folder} ${ARGN})
endfunction()
