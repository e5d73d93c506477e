#include "core/files/background_writer.hpp"

#include <algorithm>

namespace seam {
namespace {

/// Enough that waking the writer costs the steps next to nothing, yet within a core's cache.
constexpr std::size_t batch_values = 1 << 15;
constexpr std::size_t batches_in_ring = 8;

}  // namespace

BackgroundWriter::BackgroundWriter(std::size_t row_width,
                                   std::function<void(std::span<const double>)> write,
                                   std::size_t most_rows)
    : row_width_(row_width),
      batch_rows_(
          std::clamp<std::size_t>(batch_values / row_width, 1, most_rows / batches_in_ring + 1)),
      capacity_(row_width > batch_values ? 2 : batch_rows_ * batches_in_ring),
      ring_(capacity_ * row_width),
      write_(std::move(write)),
      thread_([this] { write_until_finished(); }) {}

BackgroundWriter::~BackgroundWriter() { join(); }

double* BackgroundWriter::next_row() {
  const auto has_room = [&] { return published_ - written_ < capacity_; };
  if (has_failed_ || !has_room()) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return has_failed_ || has_room(); });
    if (has_failed_) std::rethrow_exception(failure_);
  }
  return ring_.data() + next_slot_ * row_width_;
}

void BackgroundWriter::publish() {
  if (++next_slot_ == capacity_) next_slot_ = 0;
  published_.store(published_.load(std::memory_order_relaxed) + 1, std::memory_order_release);
  if (++rows_since_waking_ < batch_rows_) return;
  rows_since_waking_ = 0;
  { const std::lock_guard let_the_writer_reach_its_wait(mutex_); }
  changed_.notify_all();
}

void BackgroundWriter::write_until_finished() {
  std::unique_lock lock(mutex_);
  while (!is_finishing_ || written_ != published_) {
    changed_.wait_for(lock, longest_wait,
                      [&] { return is_finishing_ || published_ - written_ >= batch_rows_; });
    const std::size_t slot = written_ % capacity_;
    const std::size_t rows = std::min({published_ - written_, capacity_ - slot, batch_rows_});
    if (rows == 0) continue;
    lock.unlock();
    try {
      write_(std::span(ring_).subspan(slot * row_width_, rows * row_width_));
    } catch (...) {
      failure_ = std::current_exception();
    }
    lock.lock();
    written_ += rows;
    has_failed_ = failure_ != nullptr;
    changed_.notify_all();
    if (has_failed_) return;
  }
}

void BackgroundWriter::join() {
  if (!thread_.joinable()) return;
  {
    const std::lock_guard lock(mutex_);
    is_finishing_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void BackgroundWriter::finish() {
  join();
  if (failure_) std::rethrow_exception(failure_);
}

}  // namespace seam
