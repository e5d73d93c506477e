#pragma once

#include <algorithm>
#include <cmath>

#include "core/dynamics/vectors.hpp"
#include "transport/messages.hpp"

// Lists of numbers, into and out of the messages of node.proto.

namespace seam::wire {

using Values = google::protobuf::RepeatedField<double>;

inline std::span<const double> view(const Values& values) {
  return {values.data(), static_cast<std::size_t>(values.size())};
}

inline std::span<const double> part(std::span<const double> values, RowRange rows,
                                    std::size_t width) {
  return values.subspan(rows.first * width, rows.count * width);
}

inline void put(std::span<const double> values, Values* field) {
  if (values.empty()) return;
  const int count = static_cast<int>(values.size());
  field->Reserve(field->size() + count);
  std::ranges::copy(values, field->AddNAlreadyReserved(count));
}

inline void check_size(const Values& field, std::size_t size, const char* name) {
  if (view(field).size() != size) {
    throw ProtocolBreach("'{}' has {} values; expected {}", name, field.size(), size);
  }
}

inline void take(const Values& field, std::size_t size, const char* name, Vector& values) {
  check_size(field, size, name);
  values.assign(field.begin(), field.end());
}

inline void check_finite(std::span<const double> values, const char* name) {
  if (!all_finite(values)) throw Error(ErrorKind::numerical, "The {} sent is not finite.", name);
}

inline void take_finite(std::span<const double> source, const char* name,
                        std::span<double> target) {
  check_finite(source, name);
  std::ranges::copy(source, target.begin());
}

inline void take_finite(std::span<const double> source, const char* name, Vector& target) {
  target.resize(source.size());
  take_finite(source, name, std::span(target));
}

inline void check_time(double seconds, const char* name) {
  if (!std::isfinite(seconds) || seconds < 0.0) {
    throw ProtocolBreach("'{}' is {}; expected 0 or more seconds", name, seconds);
  }
}

// Trial, Commit, History and Solved hold their motion in fields of the same names.

template <typename Message>
void put_motion(const Motion& motion, RowRange rows, std::size_t dofs, Message& message) {
  put(part(motion.displacement, rows, dofs), message.mutable_displacement());
  put(part(motion.velocity, rows, dofs), message.mutable_velocity());
  put(part(motion.acceleration, rows, dofs), message.mutable_acceleration());
}

template <typename Message>
void check_motion(const Message& message, std::size_t size) {
  check_size(message.displacement(), size, "displacement");
  check_size(message.velocity(), size, "velocity");
  check_size(message.acceleration(), size, "acceleration");
}

template <typename Message>
void take_motion(const Message& message, RowRange rows, std::size_t dofs, Motion& motion) {
  take_finite(part(view(message.displacement()), rows, dofs), "displacement", motion.displacement);
  take_finite(part(view(message.velocity()), rows, dofs), "velocity", motion.velocity);
  take_finite(part(view(message.acceleration()), rows, dofs), "acceleration", motion.acceleration);
}

}  // namespace seam::wire
