#include "substructure_server/openfresco/element_request.hpp"

#include <cmath>
#include <set>

#include "core/error.hpp"
#include "core/files/cells.hpp"
#include "core/names.hpp"

namespace seam::openfresco {
namespace {

Vector read_inputs(const std::vector<std::string>& settings, std::vector<Signal> inputs) {
  const std::vector<std::string> names = names_of(inputs);
  for (const std::string& setting : settings) {
    const std::size_t sign = setting.find('=');
    const auto value = parse_number(trim(std::string_view(setting).substr(sign + 1)));
    if (sign == std::string::npos || !value) {
      throw Error(ErrorKind::input, "--input is '{}'; expected NAME=VALUE, such as voltage=1.5.",
                  setting);
    }
    const std::string_view name = trim(std::string_view(setting).substr(0, sign));
    const std::optional<std::size_t> index = find_name(names, name);
    if (!index) {
      throw Error(ErrorKind::input, "The node has no input '{}'. {}", name,
                  suggest_name(names, name));
    }
    inputs[*index].default_value = value;
  }
  Vector values;
  for (const Signal& input : inputs) {
    if (!input.default_value) {
      throw Error(ErrorKind::input,
                  "The node needs the input '{0}', which this protocol does not carry. Give it "
                  "with --input {0}=VALUE.",
                  input.name);
    }
    values.push_back(*input.default_value);
  }
  return values;
}

Dof read_direction(const std::optional<std::string>& text, const Description& node) {
  const auto translations = std::span(dof_names).first(3);
  if (text) {
    if (const auto index = find_name(translations, *text)) return static_cast<Dof>(*index);
    throw Error(ErrorKind::input, "--direction is '{}'; expected ux, uy or uz.", *text);
  }
  std::set<Dof> own;
  for (const Dof dof : dofs_of(node.points)) {
    if (!is_rotation(dof)) own.insert(dof);
  }
  return own.size() == 1 ? *own.begin() : Dof::ux;
}

std::optional<Record> read_motion(const ElementRequest& request) {
  if (!request.record) {
    if (!request.scale && !request.pga && !request.direction) return std::nullopt;
    throw Error(ErrorKind::input, "--scale, --pga and --direction need a --record.");
  }
  if ((request.scale && request.pga) || request.still_ground) {
    throw Error(ErrorKind::input, "Give either {}, not both.",
                request.still_ground ? "--record or --still-ground" : "--scale or --pga");
  }
  if (request.pga && !(*request.pga > 0.0)) {
    throw Error(ErrorKind::input, "--pga is {}; expected m/s2, above 0.", *request.pga);
  }
  Record record = read_record(*request.record, request.record_options);
  if (request.scale) record.scale(*request.scale);
  if (request.pga) record.scale_to(*request.pga);
  return record;
}

}  // namespace

ElementOptions ElementRequest::resolve(const Description& node) const {
  if (step && !(std::isfinite(*step) && *step > 0.0)) {
    throw Error(ErrorKind::input, "--step is {}; expected seconds above 0.", *step);
  }
  if (node.needs_ground_motion && !record && !still_ground) {
    throw Error(ErrorKind::input,
                "The node holds mass of its own and so needs the ground motion, which this "
                "protocol does not carry. Give the record of the client's analysis with --record, "
                "or --still-ground if that has none.");
  }
  return {.units = units ? ConsistentUnits::parse(*units) : ConsistentUnits{},
          .step = step,
          .inputs = read_inputs(inputs, node.inputs),
          .record = read_motion(*this),
          .direction = read_direction(direction, node)};
}

}  // namespace seam::openfresco
