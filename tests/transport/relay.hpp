#pragma once

#include <array>
#include <atomic>
#include <list>
#include <mutex>
#include <thread>
#include <vector>

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "transport/address.hpp"

namespace seam::testing {

/// A port of the test's own on loopback, which refuses connections until it listens.
struct Port {
  Port() {
    sockaddr_in place{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof place;
    const bool is_bound = bind(socket, reinterpret_cast<sockaddr*>(&place), size) == 0;
    if (is_bound) getsockname(socket, reinterpret_cast<sockaddr*>(&place), &size);
    number = std::to_string(ntohs(place.sin_port));
  }
  Port(const Port&) = delete;
  ~Port() { close(socket); }
  std::string address() const { return "127.0.0.1:" + number; }

  int socket = ::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  std::string number;
};

/// A network on loopback that can fail: it passes each connection on to one port.
class Relay {
 public:
  explicit Relay(const std::string& target) {
    lead_to(target);
    listen(port_.socket, SOMAXCONN);
  }

  std::string address() const { return port_.address(); }
  int connections() const { return connections_; }
  void lead_to(const std::string& target) { target_ = read_address(target).port; }

  /// Closes the connections that there are.
  void cut() {
    const std::scoped_lock lock(mutex_);
    for (Pair& pair : pairs_) pair.shut();
  }
  /// The same, also for an end that is stuck in sending.
  void close() {
    const std::scoped_lock lock(mutex_);
    pairs_.clear();
  }
  /// Those connections carry nothing more, and neither end is told.
  void silence() {
    const std::scoped_lock lock(mutex_);
    for (Pair& pair : pairs_) pair.is_silent = true;
  }
  /// While it is down, a new connection is closed at once.
  void set_down(bool is_down) {
    is_down_ = is_down;
    if (is_down) cut();
  }
  /// Each new connection is cut once it has carried so much, in both directions together.
  void cut_after(long bytes) { allowance_ = bytes; }

 private:
  struct Pair {
    Pair(int near, int far, long allowance) : ends{near, far}, allowance(allowance) {
      const int on = 1;
      for (const int side : {0, 1}) {
        setsockopt(ends[side], IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
        pumps[side] = std::thread([this, side] { pump(ends[side], ends[1 - side]); });
      }
    }
    ~Pair() {
      shut();
      for (std::thread& pump : pumps) pump.join();
      for (const int end : ends) ::close(end);
    }
    void shut() const {
      for (const int end : ends) shutdown(end, SHUT_RDWR);
    }
    void pump(int from, int to) {
      std::vector<char> bytes(1 << 16);
      for (long count = 0; (count = recv(from, bytes.data(), bytes.size(), 0)) > 0;) {
        if (is_silent || (allowance -= count) < 0) break;
        if (send(to, bytes.data(), count, MSG_NOSIGNAL) != count) break;
      }
      if (!is_silent) shut();
    }

    std::array<int, 2> ends;
    std::atomic<long> allowance;
    std::atomic<bool> is_silent = false;
    std::array<std::thread, 2> pumps;
  };

  void take_connection() {
    const int near = accept4(port_.socket, nullptr, nullptr, SOCK_CLOEXEC);
    const int far = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    // Linux would let it grow to many megabytes, which a silent link would then have to fill.
    const int buffer_bytes = 1 << 18;
    setsockopt(far, SOL_SOCKET, SO_RCVBUF, &buffer_bytes, sizeof buffer_bytes);
    const sockaddr_in place{AF_INET, htons(target_), {htonl(INADDR_LOOPBACK)}};
    const std::scoped_lock lock(mutex_);
    if (is_down_ || connect(far, reinterpret_cast<const sockaddr*>(&place), sizeof place) != 0) {
      ::close(near);
      ::close(far);
      return;
    }
    ++connections_;
    pairs_.emplace_back(near, far, allowance_);
  }

  Port port_;
  std::atomic<int> target_ = 0;
  std::atomic<int> connections_ = 0;
  std::atomic<bool> is_down_ = false;
  std::atomic<long> allowance_ = 1L << 60;
  std::mutex mutex_;
  std::list<Pair> pairs_;
  std::jthread thread_{[this](const std::stop_token& stop) {
    for (pollfd port{port_.socket, POLLIN}; !stop.stop_requested();) {
      if (poll(&port, 1, 10) > 0 && port.revents == POLLIN) take_connection();
    }
  }};
};

}  // namespace seam::testing
