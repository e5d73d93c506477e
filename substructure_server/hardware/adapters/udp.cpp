#include "substructure_server/udp.hpp"

#include <algorithm>
#include <cstring>

#include "core/error.hpp"
#include "core/holding.hpp"
#include "core/interrupt.hpp"
#include "core/real_time.hpp"
#include "substructure_server/hardware/adapters/adapters.hpp"

namespace seam::lab {
namespace {

// docs/controllers.md has the datagrams. They hold nothing but doubles, which Simulink and LabVIEW
// unpack with one block.
constexpr double format_version = 1.0;
enum Place : std::size_t {
  version,
  sequence,
  moves = 2,
  request_head = 3,
  last_move = 2,
  status,
  reply_head
};

std::span<const char> bytes_of(const Vector& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(double)};
}

/// Whether it is a whole datagram of this version.
bool unpack(std::span<const char> datagram, Vector& values) {
  if (datagram.size() != bytes_of(values).size()) return false;
  std::memcpy(values.data(), datagram.data(), datagram.size());
  return values[version] == format_version;
}

Vector blank(std::size_t head, std::size_t values) {
  Vector datagram(head + values);
  datagram[version] = format_version;
  return datagram;
}

Vector blank_request(const Channels& channels) {
  return blank(request_head, channels.actuators.size() + channels.inputs.size());
}

Vector blank_reply(const Channels& channels) {
  return blank(reply_head, 2 * channels.actuators.size() + channels.outputs.size());
}

void pack(std::initializer_list<const Vector*> parts, double* place) {
  for (const Vector* part : parts) place = std::copy(part->begin(), part->end(), place);
}

void unpack(const double* place, std::initializer_list<Vector*> parts) {
  for (Vector* part : parts) {
    for (double& value : *part) value = *place++;
  }
}

class UdpController final : public Controller {
 public:
  explicit UdpController(const LabSettings& settings)
      : settings_(settings.controller),
        socket_(settings_.address, UdpSocket::Role::client),
        request_(blank_request(settings.channels)),
        reply_(blank_reply(settings.channels)) {
    // Above the numbers of any earlier connection, whose late datagrams then count for nothing.
    const auto since_1970 = std::chrono::system_clock::now().time_since_epoch();
    request_[sequence] =
        static_cast<double>(std::chrono::floor<std::chrono::microseconds>(since_1970).count());
  }

  void read(Reading& reading) override { exchange(/*is_move=*/false, reading); }

  void move(const Target& target, Reading& reading) override {
    pack({&target.actuators, &target.inputs}, &request_[request_head]);
    exchange(/*is_move=*/true, reading);
  }

 private:
  double send(bool is_move) {
    request_[moves] = is_move ? 1.0 : 0.0;
    ++request_[sequence];
    socket_.send(bytes_of(request_));
    return request_[sequence];
  }

  /// Whether a reply came to the request `since`, or to a later one.
  bool receive(double since, double seconds) {
    const auto datagram = socket_.receive(seconds);
    if (!datagram) return false;
    if (!unpack(*datagram, reply_)) {
      throw Error(ErrorKind::connection,
                  "It sent {} bytes; expected {} doubles, of which the first is {}.",
                  datagram->size(), reply_.size(), format_version);
    }
    if (!(reply_[sequence] >= since && reply_[sequence] <= request_[sequence])) return false;
    if (reply_[status] != 0.0)
      throw Error(ErrorKind::connection, "It reports the fault {}.", reply_[status]);
    return true;
  }

  // If no reply comes, it asks what became of the move. Only a move that the target has not carried
  // out, and by the sequence rule now never will, is sent anew.
  void exchange(bool is_move, Reading& reading) {
    const Instant start = now();
    const double patience = std::clamp(2.0 * settings_.tick, 0.001, 0.05);
    double awaited = send(is_move);
    for (Instant sent = start;;) {
      if (receive(awaited, patience)) {
        if (!is_move || reply_[last_move] == awaited) break;
        if (reply_[sequence] == awaited || reply_[last_move] > awaited) {
          throw Error(ErrorKind::connection,
                      "It ignored a move. Another program commands it, or it needs a restart.");
        }
        awaited = send(/*is_move=*/true);
      } else if (seconds_between(sent, now()) >= patience) {
        report_holding();
        send(/*is_move=*/false);
        sent = now();
      }
      if (seconds_between(start, now()) >= settings_.timeout) {
        throw Error(ErrorKind::connection, "{} did not answer within {:g} s.",
                    settings_.address.text(), settings_.timeout);
      }
    }
    unpack(&reply_[reply_head], {&reading.displacement, &reading.force, &reading.outputs});
  }

  ControllerSettings settings_;
  UdpSocket socket_;
  Vector request_;
  Vector reply_;
};

void simulate(const LabSettings& settings, const Address& address, const Listening& listening,
              Controller& rig) {
  UdpSocket socket(address, UdpSocket::Role::server);
  listening(socket.address());
  Vector request = blank_request(settings.channels);
  Vector reply = blank_reply(settings.channels);
  Target target = settings.channels.blank_target();
  Reading reading = settings.channels.blank_reading();
  double highest = 0.0;
  while (!interrupted()) {
    const auto datagram = socket.receive(0.05);
    if (!datagram || !unpack(*datagram, request)) continue;
    if (request[moves] == 1.0 && request[sequence] > highest) {
      unpack(&request[request_head], {&target.actuators, &target.inputs});
      rig.move(target, reading);
      reply[last_move] = request[sequence];
    } else {
      rig.read(reading);
    }
    highest = std::max(highest, request[sequence]);
    reply[sequence] = request[sequence];
    pack({&reading.displacement, &reading.force, &reading.outputs}, &reply[reply_head]);
    socket.send(bytes_of(reply));
  }
}

}  // namespace

Adapter udp_adapter() {
  return {"udp",
          [](const LabSettings& settings) -> std::unique_ptr<Controller> {
            return std::make_unique<UdpController>(settings);
          },
          simulate};
}

}  // namespace seam::lab
