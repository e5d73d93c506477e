find_library(GRPC_REFLECTION grpc++_reflection REQUIRED)

seam_add_library(PUBLIC seam_core PRIVATE seam_transport ${GRPC_REFLECTION})
