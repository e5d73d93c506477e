#include <algorithm>
#include <limits>

#include "core/error.hpp"
#include "substructure_server/clients.hpp"
#include "substructure_server/hardware/adapters/adapters.hpp"
#include "substructure_server/openfresco/frames.hpp"

namespace seam::lab {
namespace {

using openfresco::Code;
using openfresco::Frame;
using openfresco::Header;
using openfresco::Quantity;

// Named inputs and outputs follow the forces.
Header header_of(const Channels& channels) {
  const auto actuators = static_cast<std::int32_t>(channels.actuators.size());
  const auto loads = static_cast<std::int32_t>(
      std::ranges::count(channels.actuators, true, &Actuator::controls_force));
  return Header::fitting(
      {actuators - loads, 0, 0, loads + static_cast<std::int32_t>(channels.inputs.size()), 0},
      {actuators, 0, 0, actuators + static_cast<std::int32_t>(channels.outputs.size()), 0});
}

/// Calls `copy(place in the frame, value)` for each value of a target.
template <typename T, typename Copy>
void visit_target(const Channels& channels, Frame& frame, T& target, Copy copy) {
  double* displacement = frame.trial(Quantity::displacement).data();
  double* force = frame.trial(Quantity::force).data();
  for (std::size_t i = 0; i < target.actuators.size(); ++i) {
    copy(channels.actuators[i].controls_force ? *force++ : *displacement++, target.actuators[i]);
  }
  for (auto& input : target.inputs) copy(*force++, input);
}

template <typename Copy>
void visit_reading(Frame& frame, Reading& reading, Copy copy) {
  double* place = frame.returned(Quantity::displacement).data();
  for (Vector* values : {&reading.displacement, &reading.force, &reading.outputs}) {
    for (double& value : *values) copy(*place++, value);
  }
}

void into_frame(double& place, double value) { place = value; }
void out_of_frame(double place, double& value) { value = place; }

class GenericTcpController final : public Controller {
 public:
  explicit GenericTcpController(const LabSettings& settings)
      : channels_(settings.channels),
        timeout_(settings.controller.timeout),
        connection_(TcpConnection::dial(settings.controller.address, timeout_)),
        request_(header_of(channels_)),
        reply_(request_) {
    connection_.write(header_of(channels_).encode(), timeout_);
  }

  ~GenericTcpController() override {
    try {
      send(Code::end, 0.1);
    } catch (const Error&) {
      // It has gone already.
    }
  }

  void read(Reading& reading) override {
    refuse_surplus();
    measure(reading);
  }

  void move(const Target& target, Reading& reading) override {
    refuse_surplus();
    visit_target(channels_, request_, target, into_frame);
    send(Code::set_trial, timeout_);
    measure(reading);
  }

 private:
  /// Replies carry no number, so one too many, or too long, would shift all that follow.
  void refuse_surplus() {
    if (connection_.read_some(reply_.bytes(), 0.0) == 0) return;
    throw Error(ErrorKind::connection,
                "It sent more than it was asked for. Its frames must hold {} bytes.",
                reply_.bytes().size());
  }

  void send(Code code, double seconds) {
    request_.set_code(code);
    connection_.write(request_.bytes(), seconds);
  }

  void measure(Reading& reading) {
    send(Code::get_all, timeout_);
    connection_.read(reply_.bytes(), timeout_);
    visit_reading(reply_, reading, out_of_frame);
  }

  Channels channels_;
  double timeout_;
  TcpConnection connection_;
  Frame request_;
  Frame reply_;
};

void simulate_session(const LabSettings& settings, TcpConnection client, Controller& rig) {
  constexpr double forever = std::numeric_limits<double>::infinity();
  const Channels& channels = settings.channels;
  Header::Bytes first;
  client.read(first, forever);
  const Header header = header_of(channels);
  if (Header::decode(first) != header) {
    throw Error(ErrorKind::connection, "{} has other channels than this rig.", client.peer());
  }
  Frame request(header);
  Frame reply(header);
  Target target = channels.blank_target();
  Reading reading = channels.blank_reading();
  for (client.read(request.bytes(), forever); request.code() != Code::end;
       client.read(request.bytes(), forever)) {
    if (request.code() == Code::set_trial) {
      visit_target(channels, request, target, out_of_frame);
      rig.move(target, reading);
    } else if (request.code() == Code::get_all) {
      rig.read(reading);
      visit_reading(reply, reading, into_frame);
      client.write(reply.bytes(), settings.controller.timeout);
    }
  }
}

}  // namespace

Adapter generic_tcp_adapter() {
  return {"generic-tcp",
          [](const LabSettings& settings) -> std::unique_ptr<Controller> {
            return std::make_unique<GenericTcpController>(settings);
          },
          [](const LabSettings& settings, const Address& address, const Listening& listening,
             Controller& rig) {
            TcpListener listener(address);
            listening(listener.address());
            serve_clients(listener, [&](TcpConnection client) {
              simulate_session(settings, std::move(client), rig);
            });
          }};
}

}  // namespace seam::lab
