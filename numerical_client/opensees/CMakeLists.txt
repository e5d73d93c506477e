add_library(seam_tcl_commands MODULE tcl_commands.c)

seam_embed(seam_numerical_client
  HEADER numerical_client/opensees/workers.hpp NAMESPACE seam::opensees
  FILES python_worker worker.py tcl_worker worker.tcl tcl_library $<TARGET_FILE:seam_tcl_commands>)
