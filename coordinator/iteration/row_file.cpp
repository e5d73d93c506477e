#include "coordinator/iteration/row_file.hpp"

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#include <unistd.h>

#include "core/error.hpp"

namespace seam {
namespace {

static_assert(std::endian::native == std::endian::little);

struct Header {
  std::array<char, 8> magic = {'S', 'E', 'A', 'M', 'R', 'O', 'W', 'S'};
  std::uint64_t version = 1;
  std::uint64_t rows = 0;
  std::uint64_t width = 0;

  bool operator==(const Header&) const = default;
};

}  // namespace

RowWriter::RowWriter(std::filesystem::path file, std::size_t rows, std::size_t width)
    : file_(std::move(file)),
      draft_(file_.string() + ".part"),
      stream_(std::fopen(draft_.c_str(), "wbe"), std::fclose) {
  const Header header{.rows = rows, .width = width};
  check(stream_ && std::fwrite(&header, sizeof header, 1, stream_.get()) == 1);
}

RowWriter::~RowWriter() { std::remove(draft_.c_str()); }

void RowWriter::check(bool has_worked) const {
  if (has_worked) return;
  throw Error(ErrorKind::system, "Cannot write {}: {}.", file_.string(), std::strerror(errno));
}

void RowWriter::write(std::span<const double> values) {
  check(values.empty() ||
        fwrite_unlocked(values.data(), values.size_bytes(), 1, stream_.get()) == 1);
}

void RowWriter::finish() {
  check(std::fflush(stream_.get()) == 0 && fdatasync(fileno(stream_.get())) == 0 &&
        std::rename(draft_.c_str(), file_.c_str()) == 0);
}

RowReader::RowReader(std::filesystem::path file, std::size_t rows, std::size_t width)
    : file_(std::move(file)), stream_(std::fopen(file_.c_str(), "rbe"), std::fclose) {
  if (!stream_)
    throw Error(ErrorKind::input, "Cannot read {}: {}.", file_.string(), std::strerror(errno));
  Header header;
  if (std::fread(&header, sizeof header, 1, stream_.get()) != 1 ||
      header != Header{.rows = rows, .width = width} ||
      std::filesystem::file_size(file_) != sizeof header + rows * width * sizeof(double)) {
    throw Error(ErrorKind::input,
                "{} is damaged, or belongs to another experiment or version of Seam: expected {} "
                "rows of {} numbers. Start a new iteration.",
                file_.string(), rows, width);
  }
}

void RowReader::read(std::span<double> values) {
  if (values.empty() || fread_unlocked(values.data(), values.size_bytes(), 1, stream_.get()) == 1)
    return;
  throw Error(ErrorKind::system, "Cannot read {}: {}.", file_.string(), std::strerror(errno));
}

}  // namespace seam
