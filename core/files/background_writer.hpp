#pragma once

#include <atomic>
#include <condition_variable>
#include <exception>
#include <functional>
#include <limits>
#include <mutex>
#include <span>
#include <thread>
#include <vector>

namespace seam {

/// Hands rows of numbers from the stepping thread to a thread that writes them, through a ring of
/// fixed size. A row is written within `longest_wait`, or sooner when many wait.
class BackgroundWriter {
 public:
  static constexpr std::chrono::milliseconds longest_wait{100};

  /// `write` gets whole rows, in order. If few will come, `most_rows` keeps the ring small.
  BackgroundWriter(std::size_t row_width, std::function<void(std::span<const double>)> write,
                   std::size_t most_rows = std::numeric_limits<std::size_t>::max());
  BackgroundWriter(const BackgroundWriter&) = delete;
  BackgroundWriter& operator=(const BackgroundWriter&) = delete;
  ~BackgroundWriter();

  /// Room for the next row. Waits only if the ring is full, and throws what `write` has thrown.
  double* next_row();
  /// The row is filled.
  void publish();
  /// Writes all that waits, and throws what `write` has thrown.
  void finish();

 private:
  void write_until_finished();
  void join();

  std::size_t row_width_;
  std::size_t batch_rows_;
  std::size_t capacity_;
  std::vector<double> ring_;
  std::function<void(std::span<const double>)> write_;

  // Each thread's counter has a cache line of its own.
  alignas(64) std::atomic<std::size_t> published_ = 0;
  std::size_t next_slot_ = 0;
  std::size_t rows_since_waking_ = 0;
  alignas(64) std::atomic<std::size_t> written_ = 0;
  std::atomic<bool> has_failed_ = false;

  std::mutex mutex_;
  std::condition_variable changed_;
  bool is_finishing_ = false;
  std::exception_ptr failure_;
  std::thread thread_;
};

}  // namespace seam
