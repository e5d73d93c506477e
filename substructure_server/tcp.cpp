#include "substructure_server/tcp.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <asio/connect.hpp>
#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <netinet/tcp.h>
#include <poll.h>

#include "core/error.hpp"
#include "core/holding.hpp"
#include "transport/spin_budget.hpp"

namespace seam {
namespace {

using asio::ip::tcp;
using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

constexpr double holding_period = 0.05;

// Asio's own blocking wait has no time limit.
bool becomes_ready(int descriptor, short event, double seconds) {
  const double whole = std::floor(seconds);
  const timespec limit{static_cast<time_t>(whole), static_cast<long>((seconds - whole) * 1e9)};
  pollfd request{descriptor, event, 0};
  return ppoll(&request, 1, &limit, nullptr) > 0;
}

Address address_of(const tcp::endpoint& endpoint) {
  return {endpoint.address().to_string(), endpoint.port()};
}

tcp::resolver::results_type resolve(asio::io_context& context, const Address& address,
                                    asio::error_code& error) {
  return tcp::resolver(context).resolve(address.host, std::to_string(address.port),
                                        tcp::resolver::numeric_service, error);
}

}  // namespace

struct TcpConnection::Socket {
  asio::io_context context{1};
  tcp::socket socket{context};
  std::string peer;
  SpinBudget budget;
  bool owes_acknowledgement = false;  // Whatever is sent carries it along.

  void check(const asio::error_code& error) const {
    if (!error || error == asio::error::would_block) return;
    if (error == asio::error::eof) {
      throw Error(ErrorKind::connection, "{} closed the connection.", peer);
    }
    throw Error(ErrorKind::connection, "The connection to {} broke: {}.", peer, error.message());
  }

  std::size_t read_now(std::span<char> bytes) {
    asio::error_code error;
    const std::size_t count = socket.read_some(asio::buffer(bytes.data(), bytes.size()), error);
    check(error);
    owes_acknowledgement |= count > 0;
    return count;
  }

  // Linux drops this option by itself. Setting it also sends an acknowledgement that is pending.
  void acknowledge() {
    if (!std::exchange(owes_acknowledgement, false)) return;
    const int on = 1;
    setsockopt(socket.native_handle(), IPPROTO_TCP, TCP_QUICKACK, &on, sizeof on);
  }
};

TcpConnection::TcpConnection(std::unique_ptr<Socket> socket) : socket_(std::move(socket)) {
  asio::error_code error;
  socket_->socket.set_option(tcp::no_delay(true), error);
  if (!error) socket_->socket.non_blocking(true, error);
  socket_->check(error);
}

TcpConnection::TcpConnection(TcpConnection&&) noexcept = default;
TcpConnection& TcpConnection::operator=(TcpConnection&&) noexcept = default;
TcpConnection::~TcpConnection() = default;

TcpConnection TcpConnection::dial(const Address& address, double seconds) {
  auto socket = std::make_unique<Socket>();
  socket->peer = address.text();
  asio::error_code error;
  const auto endpoints = resolve(socket->context, address, error);
  if (!error) {
    error = asio::error::timed_out;
    asio::async_connect(socket->socket, endpoints,
                        [&](asio::error_code result, const tcp::endpoint&) { error = result; });
    const Clock::time_point start = Clock::now();
    while (!socket->context.stopped() && Clock::now() - start < Seconds(seconds)) {
      socket->context.run_for(std::chrono::duration_cast<Clock::duration>(Seconds(holding_period)));
      report_holding();
    }
  }
  if (error) {
    throw Error(ErrorKind::connection, "Cannot connect to {}: {}. Start the program there first.",
                address.text(), error.message());
  }
  return TcpConnection(std::move(socket));
}

const std::string& TcpConnection::peer() const { return socket_->peer; }

HoldingListener TcpConnection::end_holds_when_closed() const {
  return HoldingListener([socket = socket_.get()](std::string_view reason) {
    if (reason.empty() || !becomes_ready(socket->socket.native_handle(), POLLRDHUP, 0.0)) return;
    socket->check(asio::error::eof);
  });
}

std::size_t TcpConnection::read_some(std::span<char> bytes, double seconds) {
  std::size_t count = socket_->read_now(bytes);
  if (count > 0) return count;
  // Only now can the peer be holding a message back. Until now a reply might have done instead.
  socket_->acknowledge();
  const Clock::time_point start = Clock::now();
  if (Seconds(seconds) > SpinBudget::longest_spin) {
    socket_->budget.spin([&] { return (count = socket_->read_now(bytes)) > 0; });
  }
  const double left = std::max(seconds - Seconds(Clock::now() - start).count(), 0.0);
  if (count == 0 && becomes_ready(socket_->socket.native_handle(), POLLIN, left)) {
    count = socket_->read_now(bytes);
  }
  return count;
}

void TcpConnection::read(std::span<char> bytes, double seconds) {
  const Clock::time_point start = Clock::now();
  while (!bytes.empty()) {
    const double left = seconds - Seconds(Clock::now() - start).count();
    const std::size_t count = read_some(bytes, std::clamp(left, 0.0, holding_period));
    bytes = bytes.subspan(count);
    if (count > 0) continue;
    report_holding();
    if (left <= 0.0) {
      throw Error(ErrorKind::connection, "{} has not answered for {:g} s.", peer(), seconds);
    }
  }
}

void TcpConnection::write(std::span<const char> bytes, double seconds) {
  while (true) {
    asio::error_code error;
    bytes =
        bytes.subspan(socket_->socket.write_some(asio::buffer(bytes.data(), bytes.size()), error));
    socket_->check(error);
    socket_->owes_acknowledgement = false;
    if (bytes.empty()) return;
    if (!becomes_ready(socket_->socket.native_handle(), POLLOUT, seconds)) {
      throw Error(ErrorKind::connection, "{} has read nothing for {:g} s.", peer(), seconds);
    }
  }
}

struct TcpListener::Acceptor {
  asio::io_context context{1};
  tcp::acceptor acceptor{context};
};

TcpListener::TcpListener(const Address& address) : acceptor_(std::make_unique<Acceptor>()) {
  try {
    asio::error_code error;
    const auto endpoints = resolve(acceptor_->context, address, error);
    if (error) throw asio::system_error(error);
    // The programs that dial in know only IPv4.
    const auto is_v4 = [](const auto& entry) { return entry.endpoint().address().is_v4(); };
    const auto found = std::find_if(endpoints.begin(), endpoints.end(), is_v4);
    acceptor_->acceptor =
        tcp::acceptor(acceptor_->context, *(found == endpoints.end() ? endpoints.begin() : found));
    acceptor_->acceptor.non_blocking(true);
  } catch (const asio::system_error& error) {
    throw Error(ErrorKind::system, "Cannot listen at {}: {}.", address.text(),
                error.code().message());
  }
}

TcpListener::~TcpListener() = default;

Address TcpListener::address() const { return address_of(acceptor_->acceptor.local_endpoint()); }

bool TcpListener::is_loopback() const {
  return acceptor_->acceptor.local_endpoint().address().is_loopback();
}

std::optional<TcpConnection> TcpListener::accept(double seconds) {
  if (!becomes_ready(acceptor_->acceptor.native_handle(), POLLIN, seconds)) return std::nullopt;
  auto socket = std::make_unique<TcpConnection::Socket>();
  tcp::endpoint peer;
  asio::error_code error;
  acceptor_->acceptor.accept(socket->socket, peer, error);
  if (error) return std::nullopt;
  socket->peer = address_of(peer).text();
  return TcpConnection(std::move(socket));
}

}  // namespace seam
