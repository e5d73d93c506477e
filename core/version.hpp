#pragma once

namespace seam {

/// The release, such as "0.1.0". Stored formats and the wire carry versions of their own.
const char* version();

}  // namespace seam
