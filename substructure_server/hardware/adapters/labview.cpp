#include <fmt/ranges.h>

#include "core/error.hpp"
#include "substructure_server/clients.hpp"
#include "substructure_server/hardware/adapters/adapters.hpp"
#include "substructure_server/labview/site.hpp"

namespace seam::lab {
namespace {

using labview::ControlPoint;
using labview::Fields;

/// Calls `visit(slot, is_force, value)` for each value of a target. A named input takes the
/// displacement of a slot that no actuator has, and so does an output.
template <typename T, typename Visit>
void visit_target(const Channels& channels, T& target, Visit visit) {
  for (std::size_t i = 0; i < channels.actuators.size(); ++i) {
    visit(channels.actuators[i].slot, channels.actuators[i].controls_force, target.actuators[i]);
  }
  for (std::size_t i = 0; i < channels.inputs.size(); ++i)
    visit(channels.inputs[i].slot, false, target.inputs[i]);
}

template <typename Visit>
void visit_reading(const Channels& channels, Reading& reading, Visit visit) {
  for (std::size_t i = 0; i < channels.actuators.size(); ++i) {
    visit(channels.actuators[i].slot, false, reading.displacement[i]);
    visit(channels.actuators[i].slot, true, reading.force[i]);
  }
  for (std::size_t i = 0; i < channels.outputs.size(); ++i)
    visit(channels.outputs[i].slot, false, reading.outputs[i]);
}

auto writer_to(std::vector<labview::Value>& values) {
  return [&values](Dof slot, bool is_force, double value) {
    values.push_back({slot, is_force, value});
  };
}

auto reader_of(const ControlPoint& point) {
  return [&point](Dof slot, bool is_force, double& value) { value = point.at(slot, is_force); };
}

class LabviewController final : public Controller {
 public:
  explicit LabviewController(const LabSettings& settings)
      : channels_(settings.channels),
        settings_(settings.controller),
        line_(TcpConnection::dial(settings_.address, settings_.timeout)) {
    exchange({"open-session", "Seam"});
    exchange({"set-parameter", id_, "nstep", "1"});
  }

  ~LabviewController() override {
    try {
      line_.send({"close-session", "Seam"}, 0.1);
    } catch (const Error&) {
      // It has gone already.
    }
  }

  void read(Reading& reading) override {
    next_transaction();
    measure(reading);
  }

  void move(const Target& target, Reading& reading) override {
    next_transaction();
    ControlPoint point{settings_.control_point};
    visit_target(channels_, target, writer_to(point.values));
    Fields proposal = {"propose", id_};
    append(point, proposal);
    exchange(proposal);
    exchange({"execute", id_});
    measure(reading);
  }

 private:
  void next_transaction() { id_ = fmt::format("seam{}", ++transactions_); }

  Fields exchange(const Fields& request) {
    line_.send(request, settings_.timeout);
    Fields reply = line_.receive(settings_.timeout);
    // Some servers leave the transaction out of a plain OK.
    const bool is_stale = reply.size() > 2 && reply[2].starts_with("seam") && reply[2] != id_;
    if (reply[0] != "OK" || is_stale) refuse(request[0], reply);
    return reply;
  }

  void measure(Reading& reading) {
    const Fields reply = exchange({"get-control-point", id_, settings_.control_point});
    if (reply.size() < 4 || reply[2] != id_ || reply[3] != settings_.control_point)
      refuse("get-control-point", reply);
    const std::vector<ControlPoint> points = labview::parse_points(std::span(reply).subspan(3));
    if (points.size() != 1) refuse("get-control-point", reply);
    visit_reading(channels_, reading, reader_of(points[0]));
  }

  [[noreturn]] void refuse(const std::string& command, const Fields& reply) const {
    throw Error(ErrorKind::connection, "It answered '{} {}' with '{:.200}'.", command, id_,
                fmt::format("{}", fmt::join(reply, " ")));
  }

  Channels channels_;
  ControllerSettings settings_;
  labview::Line line_;
  std::uint64_t transactions_ = 0;
  std::string id_ = "seam0";
};

class SimulatedSite final : public labview::Site {
 public:
  SimulatedSite(const Channels& channels, Controller& rig)
      : channels_(channels),
        rig_(rig),
        target_(channels.blank_target()),
        reading_(channels.blank_reading()) {}

  void propose(const std::vector<ControlPoint>& points) override {
    if (points.size() != 1) throw Error(ErrorKind::input, "This rig has one control point.");
    visit_target(channels_, target_, reader_of(points[0]));
  }
  void execute() override { rig_.move(target_, reading_); }
  std::vector<labview::Value> measure(std::size_t) override {
    rig_.read(reading_);
    std::vector<labview::Value> values;
    visit_reading(channels_, reading_, writer_to(values));
    return values;
  }

 private:
  const Channels& channels_;
  Controller& rig_;
  Target target_;
  Reading reading_;
};

}  // namespace

Adapter labview_adapter() {
  return {"labview",
          [](const LabSettings& settings) -> std::unique_ptr<Controller> {
            return std::make_unique<LabviewController>(settings);
          },
          [](const LabSettings& settings, const Address& address, const Listening& listening,
             Controller& rig) {
            TcpListener listener(address);
            listening(listener.address());
            SimulatedSite site(settings.channels, rig);
            serve_clients(listener,
                          [&](TcpConnection client) { serve_session(std::move(client), site); });
          }};
}

}  // namespace seam::lab
