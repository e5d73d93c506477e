seam_add_library(PUBLIC seam_core seam_transport PRIVATE seam_proto Eigen3::Eigen nlohmann_json::nlohmann_json)
