#pragma once

#include "core/error.hpp"

namespace seam {

/// A node has no room for a run, but may have once others have ended.
struct NodeIsFull : Error {
  template <typename... Values>
  explicit NodeIsFull(fmt::format_string<Values...> message, Values&&... values)
      : Error(ErrorKind::connection, message, std::forward<Values>(values)...) {}
};

}  // namespace seam
