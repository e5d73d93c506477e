#pragma once

#include "core/drive/plan.hpp"

namespace seam {

/// Takes `node` through `plan` without moving it, if it is a rig that can rehearse. A rehearsal
/// uses up a substructure, so `node` is then replaced by a new one from `open`.
///
/// Throws Error (input) if the motion or an input would pass a limit. What rests on the specimen's
/// model is only logged: a force past its limit, or a model that fails.
void rehearse_drive(const DrivePlan& plan, std::unique_ptr<Substructure>& node,
                    const SubstructureFactory& open);

}  // namespace seam
