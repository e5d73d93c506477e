#pragma once

#include <string>

#include <gmock/gmock.h>

#include "core/error.hpp"

namespace seam::testing {

using ::testing::AllOf;
using ::testing::HasSubstr;

/// The message of the Error that `action` must throw.
template <typename Action>
std::string message_of(Action action, ErrorKind kind = ErrorKind::input) {
  try {
    action();
  } catch (const Error& error) {
    EXPECT_EQ(error.kind(), kind) << error.what();
    return error.what();
  }
  ADD_FAILURE() << "nothing was thrown";
  return {};
}

}  // namespace seam::testing
