#pragma once

#include <functional>
#include <string>
#include <thread>

namespace seam {

/// Hands each line of standard input to `on_line`, on a thread of its own, and calls `on_end` when
/// the input ends. A job in the background of a terminal reads nothing, and so is not stopped.
std::jthread read_typed_lines(std::function<void(const std::string&)> on_line,
                              std::function<void()> on_end);

}  // namespace seam
