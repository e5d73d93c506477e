add_library(seam_python_numbers MODULE numbers.cpp)
set_target_properties(seam_python_numbers PROPERTIES PREFIX "" OUTPUT_NAME _numbers)
install(TARGETS seam_python_numbers DESTINATION lib/python3/dist-packages/seam)
# Whoever has built the program can install.
add_dependencies(seam seam_python_numbers)
