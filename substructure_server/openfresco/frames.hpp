#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "core/sparse_matrix.hpp"

/// The bytes that OpenSees' genericClient and adapter elements, OpenFresco's element server and its
/// GenericTCP controller share. The client sends one Header. Every later message, either way, is a
/// Frame. Values are in the machine's own byte order.
namespace seam::openfresco {

enum class Code {
  set_trial = 3,
  commit = 5,
  get_all = 6,
  get_displacement = 7,
  get_velocity = 8,
  get_acceleration = 9,
  get_force = 10,
  get_time = 11,
  get_initial_stiffness = 12,
  get_tangent_stiffness = 13,
  get_damping = 14,
  get_mass = 15,
  end = 99
};

/// In the order in which a frame packs them.
enum class Quantity { displacement, velocity, acceleration, force, time };

struct Header {
  using Lengths = std::array<std::int32_t, 5>;  ///< By Quantity.
  using Bytes = std::array<char, 44>;

  /// OpenSees and OpenFresco never use a shorter one unasked.
  static constexpr std::int32_t usual_frame = 256;
  /// 32 MB: the matrices of 2,048 DOFs.
  static constexpr std::int32_t longest_frame = 1 << 22;

  Lengths trial{};
  Lengths returned{};
  std::int32_t frame = usual_frame;  ///< In doubles.

  /// With the usual frame, or else the shortest that holds the vectors and `least` values.
  static Header fitting(Lengths trial, Lengths returned, std::size_t least = 0);
  /// Throws Error (connection) unless the vectors fit a frame within the limit.
  static Header decode(const Bytes& bytes);
  Bytes encode() const;
  bool operator==(const Header&) const = default;
};

/// One message. A request is a code and then the trial's vectors. A reply is the returned vectors,
/// or a matrix by columns. The rest is padding.
class Frame {
 public:
  /// All zeros. `header` comes from `fitting` or `decode`.
  explicit Frame(const Header& header) : header_(header), values_(header.frame) {}

  std::span<char> bytes() {
    return {reinterpret_cast<char*>(values_.data()), values_.size() * sizeof(double)};
  }
  void fill(double value);

  /// Nothing for a code that is not in the list.
  std::optional<Code> code() const;
  void set_code(Code code) { values_[0] = static_cast<double>(code); }
  std::span<double> trial(Quantity quantity) { return part(header_.trial, quantity, 1); }
  std::span<double> returned(Quantity quantity) { return part(header_.returned, quantity, 0); }

  /// Each throws Error (connection) if the frame is too short for a matrix of that size.
  SparseMatrix matrix(std::size_t size) const;
  void set_matrix(const SparseMatrix& matrix, std::size_t size);

 private:
  std::span<double> part(const Header::Lengths& lengths, Quantity quantity, std::size_t start);
  void require_room(std::size_t size) const;

  Header header_;
  Vector values_;
};

}  // namespace seam::openfresco
