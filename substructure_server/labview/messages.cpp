#include "substructure_server/labview/messages.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <sstream>

#include <fmt/ranges.h>

#include "core/error.hpp"
#include "core/holding.hpp"
#include "core/names.hpp"
#include "core/real_time.hpp"

namespace seam::labview {
namespace {

constexpr std::size_t longest_line = 1 << 16;

const std::vector<std::string> axes = {"x", "y", "z"};
const std::vector<std::string> kinds = {"displacement", "rotation", "force", "moment"};

const std::string& kind_of(Dof dof, bool is_force) {
  return kinds[2 * is_force + is_rotation(dof)];
}

Value parse_value(std::size_t axis, std::span<const std::string> rest) {
  const auto kind = rest.size() < 2 ? std::nullopt : find_name(kinds, rest[0]);
  if (!kind) {
    throw Error(ErrorKind::connection, "The axis {} needs a kind ({}) and a value after it.",
                axes[axis], list_names(kinds));
  }
  Value value{static_cast<Dof>(axis + 3 * (*kind % 2)), *kind >= 2};
  const std::string_view text = std::string_view(rest[1]).substr(rest[1].starts_with('+'));
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), value.value);
  if (failure != std::errc() || end != text.end() || !std::isfinite(value.value)) {
    throw Error(ErrorKind::connection,
                "The {} {} is '{:.40}'; expected a finite number, with a decimal point.",
                axes[axis], rest[0], rest[1]);
  }
  return value;
}

}  // namespace

double ControlPoint::at(Dof dof, bool is_force) const {
  const auto fits = [&](const Value& value) {
    return value.dof == dof && value.is_force == is_force;
  };
  if (const auto count = std::ranges::count_if(values, fits); count != 1) {
    throw Error(ErrorKind::connection,
                "The control point {:.40} has {} values for '{} {}'; expected one.", name, count,
                axes[axis_of(dof)], kind_of(dof, is_force));
  }
  return std::ranges::find_if(values, fits)->value;
}

std::vector<ControlPoint> parse_points(std::span<const std::string> fields) {
  std::vector<ControlPoint> points;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const std::optional<std::size_t> axis = find_name(axes, fields[i]);
    if (axis && !points.empty()) {
      points.back().values.push_back(parse_value(*axis, fields.subspan(i + 1)));
      i += 2;
    } else if (lower_case(fields[i]) != "control-point") {  // OpenFresco says so before a name.
      points.push_back({fields[i]});
    }
  }
  return points;
}

void append(const ControlPoint& point, Fields& fields) {
  fields.push_back(point.name);
  for (const auto& [dof, is_force, value] : point.values) {
    fields.insert(fields.end(),
                  {axes[axis_of(dof)], kind_of(dof, is_force), fmt::format("{}", value)});
  }
}

void Line::send(const Fields& fields, double seconds) {
  Fields plain = fields;
  for (std::string& field : plain)
    std::ranges::replace_if(
        field, [](unsigned char c) { return c < ' '; }, ' ');
  connection_.write(fmt::format("{}\n", fmt::join(plain, "\t")), seconds);
}

Fields Line::receive(double seconds) {
  const Instant start = now();
  Fields fields;
  while (fields.empty()) {
    const std::size_t end = unread_.find('\n');
    if (std::min(end, unread_.size()) > longest_line) {
      throw Error(ErrorKind::connection, "{} sent a line of over 64 kB.", connection_.peer());
    }
    if (end != std::string::npos) {
      std::istringstream line(unread_.substr(0, end));
      unread_.erase(0, end + 1);
      for (std::string field; std::getline(line, field, '\t');) {
        std::erase_if(field, [](unsigned char c) { return c < ' '; });
        if (!field.empty()) fields.push_back(field);
      }
      continue;
    }
    const double left = seconds - seconds_between(start, now());
    if (left <= 0.0) {
      throw Error(ErrorKind::connection, "{} sent no whole line within {:g} s.", connection_.peer(),
                  seconds);
    }
    char buffer[4096];
    const std::size_t count = connection_.read_some(buffer, std::min(left, 0.05));
    unread_.append(buffer, count);
    if (count == 0) report_holding();
  }
  return fields;
}

}  // namespace seam::labview
