#pragma once

#include "core/files/field.hpp"
#include "substructure_server/hardware/settings.hpp"
#include "transport/nodes.hpp"

namespace seam::lab {

/// Reads a node file of kind "laboratory". `load` reads the specimen's model. Throws Error (input).
LabSettings read_lab_settings(const Field& file, const NodeLoader& load);

// Its parts.
void read_channels(const Field& file, LabSettings& settings);
void read_setup(const Field& file, LabSettings& settings);

}  // namespace seam::lab
