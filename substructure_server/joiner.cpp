#include "substructure_server/joiner.hpp"

#include <spdlog/spdlog.h>

#include "transport/tls/diagnosis.hpp"

namespace seam {
namespace {

/// Finding out why a handshake failed takes another, so it is not done at every attempt.
constexpr std::chrono::seconds diagnosis_interval{10};

}  // namespace

Joiner::Joiner(const ServerOptions& options)
    : address_(read_address(options.address).text()),
      name_(options.name),
      destination_{.bundle = options.bundle,
                   .names = options.admitted,
                   .most_message_bytes = static_cast<int>(options.limits.message_bytes),
                   .sends_pings = true} {
  if (!destination_.bundle) resolve_loopback(address_);
}

CallPtr Joiner::next(bool may_wait) {
  if (!idle_ && backoff_.is_due()) dial_again();
  if (!idle_) {
    if (may_wait) Backoff::doze();
    return nullptr;
  }
  Stream& stream = idle_->stream();
  if (may_wait && stream.is_listening()) stream.wait();
  stream.catch_up();
  if (idle_->has_connected()) tell(fmt::format("Joined the coordinator at {}.", address_));
  if (stream.has_message()) {
    backoff_ = {};
    return std::move(idle_);
  }
  const std::string waiting = fmt::format("Waiting for the coordinator at {}.", address_);
  if (stream.has_ended()) {
    const grpc::Status status = idle_->ending();
    const auto now = std::chrono::steady_clock::now();
    if (status.error_code() == grpc::UNIMPLEMENTED) {
      give_up(fmt::format("The program at {} is not a coordinator. Check the port.", address_));
    } else if (idle_->has_connected() || is_unreachable(status)) {
      give_up(waiting);
    } else if (now >= next_diagnosis_) {
      next_diagnosis_ = now + diagnosis_interval;
      give_up(tls::explain_handshake("coordinator at " + address_, destination_.addresses,
                                     destination_.bundle, destination_.names)
                  .value_or(waiting));
    } else {
      give_up(last_news_);
    }
  } else if (idle_->is_connecting() && connecting_.seconds() >= attempt_seconds) {
    give_up(waiting);
  }
  return nullptr;
}

/// The name is looked up each time: a coordinator's container may not exist yet, or may move.
void Joiner::dial_again() {
  try {
    destination_.addresses = resolve_for(address_, destination_.bundle);
  } catch (const Error& error) {
    return give_up(error.what());
  }
  idle_ = dial(open_channel(destination_), join_method, name_);
  idle_->stream().listen();
  connecting_ = {};
}

void Joiner::give_up(const std::string& news) {
  idle_.reset();
  backoff_.note_failure();
  tell(news);
}

void Joiner::tell(const std::string& news) {
  if (news == last_news_) return;
  last_news_ = news;
  spdlog::info("{}", news);
}

}  // namespace seam
