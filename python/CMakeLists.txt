add_library(seam_python_numbers MODULE numbers.cpp)
set_target_properties(seam_python_numbers PROPERTIES PREFIX "" OUTPUT_NAME _numbers)
install(TARGETS seam_python_numbers DESTINATION lib/python3/dist-packages/seam)
