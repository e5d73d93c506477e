#pragma once

#include <string>

#include <google/protobuf/text_format.h>
#include <gtest/gtest.h>

#include "proto/seam/v1/node.grpc.pb.h"
#include "substructure_server/signs_of_life.hpp"

namespace seam::testing {

/// A coordinator that keeps the reasons that it is told.
struct FakeCaller final : Caller {
  bool is_waiting() override { return waits; }
  bool try_tell(const v1::Reply& reply) override {
    reasons.push_back(reply.holding().reason());
    return true;
  }

  bool waits = true;
  std::vector<std::string> reasons;
};

/// A message from protobuf's text format.
template <typename Message>
Message parse(const std::string& text) {
  Message message;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &message)) << text;
  return message;
}

}  // namespace seam::testing
