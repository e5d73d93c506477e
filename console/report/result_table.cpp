#include "console/report/result_table.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <fstream>
#include <mutex>
#include <numeric>
#include <optional>
#include <utility>

#include <fast_float/fast_float.h>

#include "core/error.hpp"
#include "core/files/cells.hpp"
#include "core/parallel.hpp"

namespace seam::report {
namespace {

/// A chunk stays in the processor's cache between being read and being parsed.
constexpr std::size_t chunk_bytes = 64 << 10;
constexpr std::size_t least_piece_bytes = 512 << 10;
/// The row that straddles two pieces is read for both, so a piece holds several of the widest.
constexpr std::size_t least_headers_a_piece = 4;
constexpr std::size_t bytes_at_once = 8 << 20;
constexpr std::size_t least_pieces_at_once = 4;
/// One more round of wide pieces would double a batch that is nearly full.
constexpr std::size_t enough_numbers = Batch::usual_numbers / 4 * 3;

/// A file's whole lines, from some byte on.
class Lines {
 public:
  Lines(const std::filesystem::path& file, std::size_t first)
      : stream_(file, std::ios::binary), position_(first) {
    stream_.seekg(static_cast<std::streamoff>(first));
  }

  /// Where the next line starts.
  std::size_t position() const { return position_; }

  /// Valid until the next call.
  std::optional<std::string_view> next() {
    std::size_t end = unread_.find('\n');
    while (end == unread_.npos) {
      const std::size_t searched = unread_.size();
      if (!read_chunk()) return std::nullopt;
      end = unread_.find('\n', searched);
    }
    const std::string_view line = unread_.substr(0, end);
    unread_.remove_prefix(end + 1);
    position_ += end + 1;
    return line;
  }

 private:
  bool read_chunk() {
    const std::size_t held = unread_.size();
    if (held > 0 && unread_.data() != buffer_.data())
      std::memmove(buffer_.data(), unread_.data(), held);
    buffer_.resize(std::max(buffer_.size(), held + chunk_bytes));
    const std::size_t count = stream_.read(buffer_.data() + held, chunk_bytes).gcount();
    unread_ = {buffer_.data(), held + count};
    return count > 0;
  }

  std::ifstream stream_;
  std::size_t position_;
  std::string buffer_;
  std::string_view unread_;
};

/// What follows the next `count` commas; null if there are fewer.
const char* skip_cells(const char* at, const char* end, std::size_t count) {
  // Far ahead, vector instructions count a block's commas sooner than each is found.
  constexpr std::ptrdiff_t block = 128;
  for (; count > block && end - at >= block; at += block) {
    std::uint8_t commas = 0;
    for (std::ptrdiff_t i = 0; i < block; ++i) commas += at[i] == ',' ? 1 : 0;
    count -= commas;
  }
  for (; count > 0; --count, ++at) {
    if (at == end || *at != ',') at = static_cast<const char*>(std::memchr(at, ',', end - at));
    if (at == nullptr) return nullptr;
  }
  return at;
}

bool parse_cells(std::string_view line, std::span<const std::size_t> places,
                 std::vector<double>& cells) {
  const char* const end = line.data() + line.size();
  const char* cell = line.data();
  const char* at = cell;  // Within that cell, or at its end.
  std::size_t place = 0;
  for (const std::size_t wanted : places) {
    if (wanted > place) cell = skip_cells(at, end, wanted - std::exchange(place, wanted));
    if (cell == nullptr) return false;
    const auto [after, failure] = fast_float::from_chars(cell, end, cells.emplace_back());
    if (failure != std::errc() || (after != end && *after != ',' && *after != '\r')) return false;
    at = after;
  }
  return true;
}

/// Each piece holds whole rows, one after another.
void append_rows(std::span<const std::vector<double>> pieces, Batch& batch) {
  std::vector<std::size_t> first_rows = {batch.rows()};
  for (const auto& piece : pieces)
    first_rows.push_back(first_rows.back() + piece.size() / batch.columns.size());
  for (std::vector<double>& column : batch.columns) column.resize(first_rows.back());
  for_each_in_parallel(pieces.size(), [&](std::size_t i) {
    const double* cell = pieces[i].data();
    for (std::size_t row = first_rows[i]; row < first_rows[i + 1]; ++row) {
      for (std::vector<double>& column : batch.columns) column[row] = *cell++;
    }
  });
}

}  // namespace

void for_each_batch(const NextBatch& next, const std::function<void(Batch&)>& use) {
  for (Batch batch; !batch.is_last;) {
    for (std::vector<double>& column : batch.columns) column.clear();
    next(batch);
    if (batch.rows() > 0) use(batch);
  }
}

ResultTable::ResultTable(std::filesystem::path file) : file_(std::move(file)) {
  std::string line;
  std::vector<std::string_view> cells;
  if (std::filesystem::is_regular_file(file_) && std::getline(std::ifstream(file_), line))
    split_cells(trim(line), ',', cells);
  if (cells.empty() || (cells[0] != "time_s" && cells[0] != "stage")) {
    throw Error(ErrorKind::input,
                "{} is missing, or does not start with the header that Seam wrote. Was it saved "
                "again from a spreadsheet? Restore the run's own file.",
                file_.string());
  }
  headers_.assign(cells.begin(), cells.end());
  header_bytes_ = line.size() + 1;
  piece_bytes_ = std::max(least_piece_bytes, least_headers_a_piece * header_bytes_);
  pieces_ = (std::filesystem::file_size(file_) + piece_bytes_ - header_bytes_) / piece_bytes_;
}

std::vector<double> ResultTable::read_piece(std::size_t piece,
                                            std::span<const std::size_t> places) const {
  const std::size_t first = header_bytes_ + piece * piece_bytes_;
  // From the byte before the piece, which tells whether a row starts with it.
  Lines lines(file_, first - 1);
  lines.next();
  std::vector<double> cells;
  while (lines.position() < first + piece_bytes_) {
    const std::optional<std::string_view> line = lines.next();
    if (!line) break;
    if (cells.empty()) cells.reserve(places.size() * (piece_bytes_ / (line->size() + 1) + 1));
    if (parse_cells(*line, places, cells)) continue;
    throw Error(ErrorKind::input,
                "{}: the row {} is not as Seam wrote it; expected {} numbers between commas. "
                "Restore the run's own file.",
                file_.string(), excerpt(*line), headers_.size());
  }
  return cells;
}

NextBatch ResultTable::batches(std::vector<std::size_t> places) const {
  return [this, places = std::move(places), next = std::size_t{0}](Batch& batch) mutable {
    const std::size_t pieces_at_once = std::max(least_pieces_at_once, bytes_at_once / piece_bytes_);
    std::vector<std::vector<double>> pieces;
    for (std::size_t numbers = 0; numbers < enough_numbers && next < pieces_;) {
      const std::size_t count = std::min(pieces_at_once, pieces_ - next);
      pieces.resize(pieces.size() + count);
      const auto added = std::span(pieces).last(count);
      for_each_in_parallel(count, [&](std::size_t i) { added[i] = read_piece(next + i, places); });
      for (const std::vector<double>& piece : added) numbers += piece.size();
      next += count;
    }
    batch.columns.resize(places.size());
    append_rows(pieces, batch);
    batch.share = static_cast<double>(pieces.size()) / static_cast<double>(pieces_);
    batch.is_last = next == pieces_;
  };
}

std::vector<std::vector<double>> ResultTable::read(std::vector<std::size_t> places) const {
  const NextBatch next = batches(std::move(places));
  Batch all;
  while (!all.is_last) next(all);
  return std::move(all.columns);
}

std::vector<ColumnPeak> ResultTable::peaks() const {
  std::vector<std::size_t> all(headers_.size());
  std::iota(all.begin(), all.end(), 0);
  std::vector<ColumnPeak> peaks;
  std::mutex mutex;
  for_each_in_parallel(pieces_, [&](std::size_t piece) {
    const std::vector<double> cells = read_piece(piece, all);
    const std::scoped_lock lock(mutex);
    for (std::size_t row = 0; row < cells.size(); row += all.size()) {
      for (std::size_t i = 0; i < all.size(); ++i) {
        if (i == peaks.size()) peaks.push_back({headers_[i], cells[row + i], cells[row]});
        const double excess = std::abs(cells[row + i]) - std::abs(peaks[i].value);
        if (excess < 0.0 || (excess == 0.0 && cells[row] > peaks[i].time)) continue;
        peaks[i].value = cells[row + i];
        peaks[i].time = cells[row];
      }
    }
  });
  std::erase_if(peaks, [](const ColumnPeak& peak) {
    return peak.column == "time_s" || peak.column == "stage" || peak.column == "step";
  });
  return peaks;
}

}  // namespace seam::report
