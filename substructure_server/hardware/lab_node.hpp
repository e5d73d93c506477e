#pragma once

#include <memory>

#include "substructure_server/hardware/laboratory.hpp"

namespace seam::lab {

/// The SubstructureFactory of a laboratory. All that it makes share the one rig.
struct LabFactory {
  std::shared_ptr<Laboratory> laboratory;

  /// With the controller and the trigger that the settings name.
  static LabFactory of(LabSettings settings);

  std::unique_ptr<Substructure> operator()() const;
};

}  // namespace seam::lab
