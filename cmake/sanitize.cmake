# The builds of scripts/sanitize, which names this file as CMAKE_PROJECT_INCLUDE. They are run
# once, so compiling costs more than running: files are joined, and only the numerics optimised.
set(checks_address -fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
set(checks_thread -fsanitize=thread)
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:-O0;-w;-gline-tables-only;${checks_${SEAM_SANITIZER}}>")
add_link_options("$<$<LINK_LANGUAGE:CXX>:${checks_${SEAM_SANITIZER}}>")

function(seam_join_sources target)
  get_target_property(folder ${target} SOURCE_DIR)
  get_target_property(sources ${target} SOURCES)
  list(TRANSFORM sources PREPEND ${folder}/ REGEX "^[^/]")
  execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/batches.py ${sources}
    OUTPUT_VARIABLE batches OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "\n" ";" batches "${batches}")
  foreach(batch IN LISTS batches)
    string(REPLACE "\t" ";" files "${batch}")
    if(batch MATCHES "\t")
      string(MD5 name "${batch}")
      set_source_files_properties(${files} TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP ${name})
    endif()
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
endfunction()

function(seam_adapt_targets)
  get_directory_property(tests DIRECTORY tests BUILDSYSTEM_TARGETS)
  # Most of proto's files are not generated yet.
  list(REMOVE_ITEM seam_libraries seam_proto)
  foreach(target IN LISTS seam_libraries tests ITEMS seam)
    seam_join_sources(${target})
  endforeach()
  foreach(target IN ITEMS seam_core seam_coordinator seam_numerical_client seam_surrogate)
    target_compile_options(${target} PRIVATE -O1)
  endforeach()
  if(SEAM_SANITIZER STREQUAL thread)
    add_library(seam_message_order OBJECT tests/sanitizers/message_order.c)
    foreach(target IN ITEMS substructure_server_tests transport_tests)
      target_sources(${target} PRIVATE $<TARGET_OBJECTS:seam_message_order>)
      target_link_options(${target} PRIVATE
        LINKER:--wrap=grpc_call_start_batch,--wrap=grpc_byte_buffer_reader_init)
    endforeach()
  endif()
  # Clang links a sanitizer's runtime into programs only, so libseam lacks its symbols.
  get_target_property(options seam_node LINK_OPTIONS)
  list(REMOVE_ITEM options LINKER:--no-undefined)
  set_target_properties(seam_node PROPERTIES LINK_OPTIONS "${options}")
endfunction()
cmake_language(DEFER CALL seam_adapt_targets)
