#pragma once

#include <stdexcept>
#include <utility>

#include <fmt/core.h>

namespace seam {

enum class ErrorKind {
  input,       ///< A file or a flag is wrong. The program exits with 2.
  connection,  ///< A node cannot be reached, went silent or broke the protocol.
  numerical,   ///< A solution diverged, did not converge or is not finite.
  safety,      ///< Going on could harm a specimen or invent physics.
  system,      ///< The disk or the operating system refused.
  interrupted  ///< The user asked to stop.
};

/// The one exception type. Callers branch on the kind; people read the message, which gives the
/// place, the value, what was expected and the fix.
class Error : public std::runtime_error {
 public:
  template <typename... Values>
  Error(ErrorKind kind, fmt::format_string<Values...> message, Values&&... values)
      : std::runtime_error(fmt::format(message, std::forward<Values>(values)...)), kind_(kind) {}

  ErrorKind kind() const noexcept { return kind_; }

 private:
  ErrorKind kind_;
};

}  // namespace seam
