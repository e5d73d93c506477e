#include "core/holding.hpp"

#include <string>
#include <utility>

#include <spdlog/spdlog.h>

#include "core/error.hpp"
#include "core/interrupt.hpp"

namespace seam {
namespace {

thread_local HoldingListener* listener = nullptr;

}  // namespace

void report_holding(std::string_view reason) {
  if (interrupted()) throw Error(ErrorKind::interrupted, "It was asked to stop.");
  if (listener != nullptr) return listener->listen_(reason);
  thread_local std::string last_reason;
  if (reason == last_reason) return;
  last_reason = reason;
  if (!reason.empty()) spdlog::warn("Holding: {}", reason);
}

void pass_on_holding(std::string_view reason) {
  if (listener != nullptr) listener->listen_(reason);
}

HoldingListener::HoldingListener(std::function<void(std::string_view)> listen)
    : listen_(std::move(listen)), outer_(std::exchange(listener, this)) {}

HoldingListener::~HoldingListener() { listener = outer_; }

}  // namespace seam
