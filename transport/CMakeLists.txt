seam_add_library(PUBLIC seam_core seam_proto)
