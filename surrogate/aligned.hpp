#pragma once

#include <new>
#include <vector>

namespace seam {

/// Aligns to the widest vector register. Vector code is then faster, and rounds the same wherever
/// its values lie, so that training repeats to the bit.
template <typename Number>
struct AlignedAllocator {
  using value_type = Number;
  static constexpr std::align_val_t alignment{64};

  Number* allocate(std::size_t count) {
    return static_cast<Number*>(operator new(count * sizeof(Number), alignment));
  }
  void deallocate(Number* values, std::size_t /*count*/) { operator delete(values, alignment); }
  bool operator==(const AlignedAllocator&) const = default;
};

template <typename Number>
using AlignedVector = std::vector<Number, AlignedAllocator<Number>>;

}  // namespace seam
