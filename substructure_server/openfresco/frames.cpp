#include "substructure_server/openfresco/frames.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include <fmt/format.h>

#include "core/error.hpp"

namespace seam::openfresco {
namespace {

std::int64_t room_needed(const Header& header) {
  const auto sum = [](const Header::Lengths& lengths) {
    return std::accumulate(lengths.begin(), lengths.end(), std::int64_t{0});
  };
  return std::max(1 + sum(header.trial), sum(header.returned));
}

}  // namespace

Header Header::fitting(Lengths trial, Lengths returned, std::size_t least) {
  Header header{trial, returned};
  const auto frame = std::max<std::int64_t>(room_needed(header), static_cast<std::int64_t>(least));
  if (frame > longest_frame) {
    throw Error(ErrorKind::input, "So many DOFs need messages of {} values; the limit is {}.",
                frame, longest_frame);
  }
  header.frame = std::max(usual_frame, static_cast<std::int32_t>(frame));
  return header;
}

Header Header::decode(const Bytes& bytes) {
  const auto header = std::bit_cast<Header>(bytes);
  if (std::ranges::min(header.trial) < 0 || std::ranges::min(header.returned) < 0 ||
      header.frame < room_needed(header) || header.frame > longest_frame) {
    throw Error(ErrorKind::connection,
                "The client's header is {} {} {}; expected ten lengths, and then that of a frame "
                "that holds them, up to {}. It may speak another protocol.",
                fmt::join(header.trial, " "), fmt::join(header.returned, " "), header.frame,
                longest_frame);
  }
  return header;
}

Header::Bytes Header::encode() const { return std::bit_cast<Bytes>(*this); }

void Frame::fill(double value) { std::ranges::fill(values_, value); }

std::optional<Code> Frame::code() const {
  const double value = values_[0];
  if (value == 3 || value == 99 ||
      (value >= 5 && value <= 15 && value == static_cast<int>(value))) {
    return static_cast<Code>(static_cast<int>(value));
  }
  return std::nullopt;
}

std::span<double> Frame::part(const Header::Lengths& lengths, Quantity quantity,
                              std::size_t start) {
  const auto length = lengths.begin() + static_cast<int>(quantity);
  return std::span(values_).subspan(std::accumulate(lengths.begin(), length, start), *length);
}

void Frame::require_room(std::size_t size) const {
  if (size * size <= values_.size()) return;
  throw Error(ErrorKind::connection,
              "A frame of {} values cannot hold a matrix of {} DOFs. Raise the client's -dataSize.",
              values_.size(), size);
}

SparseMatrix Frame::matrix(std::size_t size) const {
  require_room(size);
  std::vector<SparseMatrix::Entry> entries;
  for (std::size_t i = 0; i < size * size; ++i) {
    entries.push_back({static_cast<int>(i % size), static_cast<int>(i / size), values_[i]});
  }
  return {size, size, std::move(entries)};
}

void Frame::set_matrix(const SparseMatrix& matrix, std::size_t size) {
  require_room(size);
  fill(0.0);
  for (const auto& [row, column, value] : matrix.entries()) values_[row + column * size] = value;
}

}  // namespace seam::openfresco
