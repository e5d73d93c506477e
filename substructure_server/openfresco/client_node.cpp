#include "substructure_server/openfresco/client_node.hpp"

#include "core/error.hpp"
#include "substructure_server/openfresco/frames.hpp"
#include "substructure_server/openfresco/scaling.hpp"
#include "substructure_server/tcp.hpp"

namespace seam::openfresco {
namespace {

const std::vector<std::string> peer_names = {"element-server", "adapter"};

struct Peer {
  Address address;
  /// An adapter takes a step at each trial, and ends at any code but 3 and 10.
  bool is_adapter = false;
  double timeout = 60.0;
  ConsistentUnits units;
  Description description{.kind = "openfresco"};
  Header header;
};

class ClientNode final : public Substructure {
 public:
  explicit ClientNode(const Peer& peer)
      : peer_(peer),
        dofs_(dofs_of(peer.description.points)),
        scaling_(peer.units, dofs_),
        request_(peer.header),
        reply_(peer.header),
        answer_{.force = Vector(dofs_.size())} {}

  const Description& describe() const override { return peer_.description; }

  Declaration start(const Setup&) override {
    connection_ = TcpConnection::dial(peer_.address, peer_.timeout);
    connection_->write(peer_.header.encode(), peer_.timeout);
    if (peer_.is_adapter) return {};
    for (const auto& [code, matrix] : {std::pair(Code::get_initial_stiffness, &Matrices::stiffness),
                                       std::pair(Code::get_damping, &Matrices::damping),
                                       std::pair(Code::get_mass, &Matrices::mass)}) {
      send(code);
      receive();
      declared_.*matrix = scaling_.read_matrix(reply_.matrix(dofs_.size()));
    }
    return {declared_};
  }

  void ask(const Command& command) override {
    command_ = &command;
    const auto& [u, v, a] = command.motion;
    scaling_.write_motion(u, request_.trial(Quantity::displacement));
    scaling_.write_motion(v, request_.trial(Quantity::velocity));
    scaling_.write_motion(a, request_.trial(Quantity::acceleration));
    std::ranges::fill(request_.trial(Quantity::time), command.time);
    send(Code::set_trial);
    send(Code::get_force);
  }

  // A server leaves its damping and its inertia for the client to add.
  const Answer& answer() override {
    receive();
    scaling_.read_force(reply_.returned(Quantity::force), answer_.force);
    acceleration_ = command_->motion.acceleration;
    for (std::size_t i = 0; i < dofs_.size(); ++i) {
      if (is_rotation(dofs_[i])) continue;
      const std::size_t axis = axis_of(dofs_[i]);
      acceleration_[i] += command_->ground_acceleration[axis] - command_->gravity[axis];
    }
    declared_.mass.add_product(acceleration_, answer_.force);
    declared_.damping.add_product(command_->motion.velocity, answer_.force);
    return answer_;
  }

  void commit(const Motion&) override {
    if (!peer_.is_adapter) send(Code::commit);
  }

  Remarks stop() override {
    try {
      if (connection_) send(Code::end);
    } catch (const Error&) {
      // A peer that has gone needs no farewell.
    }
    connection_.reset();
    return {};
  }

 private:
  void send(Code code) {
    request_.set_code(code);
    connection_->write(request_.bytes(), peer_.timeout);
  }

  void receive() { connection_->read(reply_.bytes(), peer_.timeout); }

  Peer peer_;
  std::vector<Dof> dofs_;
  Scaling scaling_;
  Frame request_;
  Frame reply_;
  std::optional<TcpConnection> connection_;
  Matrices declared_;
  const Command* command_ = nullptr;
  Vector acceleration_;
  Answer answer_;
};

Header header_for(const Peer& peer) {
  const std::size_t dofs = dofs_of(peer.description.points).size();
  const auto n = static_cast<std::int32_t>(dofs);
  if (peer.is_adapter) return Header::fitting({n, 0, 0, 0, 0}, {n, 0, 0, n, 0});
  return Header::fitting({n, n, n, 0, 1}, {0, 0, 0, n, 0}, dofs * dofs);
}

Peer read_peer(const Field& file) {
  file.allow_keys({"kind", "address", "peer", "point", "timeout"});
  const Field address = file.at("address");
  const std::optional<Address> parsed = Address::parse(address.text());
  if (!parsed) address.reject(R"(HOST:PORT, such as "127.0.0.1:8090")");
  Peer peer{.address = *parsed, .units = ConsistentUnits::read(file)};
  if (const auto kind = file.find("peer")) peer.is_adapter = kind->choice(peer_names) == 1;
  if (const auto timeout = file.find("timeout")) peer.timeout = timeout->within(0.001, 1e7);
  for (const Field& table : file.at("point").items()) {
    table.allow_keys({"name", "dofs"});
    peer.description.points.push_back({table.at("name").name(), table.at("dofs").dofs()});
  }
  if (peer.description.points.empty()) file.at("point").reject("at least one point");
  peer.header = header_for(peer);
  return peer;
}

}  // namespace
}  // namespace seam::openfresco

namespace seam {

SubstructureFactory read_openfresco_node(const Field& file) {
  return [peer = openfresco::read_peer(file)] {
    return std::make_unique<openfresco::ClientNode>(peer);
  };
}

}  // namespace seam
