#include "core/files/line_reader.hpp"

#include <cstring>

#include "core/error.hpp"

namespace seam {
namespace {

constexpr std::size_t block_bytes = 1 << 17;
constexpr std::size_t most_line_bytes = 64 << 20;

}  // namespace

LineReader::LineReader(std::filesystem::path file)
    : file_(std::move(file)), buffer_(block_bytes, '\0') {
  std::error_code failure;
  file_bytes_ = std::filesystem::file_size(file_, failure);
  if (!failure) stream_.open(file_, std::ios::binary);
  if (!stream_.is_open()) {
    throw Error(ErrorKind::input, "Cannot read {}: {}. Give the path of a file.", file_.string(),
                failure ? failure.message() : std::strerror(errno));
  }
  if (!read_more()) throw Error(ErrorKind::input, "{} is empty.", file_.string());
  if (unread_.substr(0, 64).find('\0') != std::string_view::npos) {
    throw Error(ErrorKind::input,
                "{} is not plain text: it is binary (a workbook, an archive) or in UTF-16. Unpack "
                "it, or save it as text or CSV in UTF-8.",
                file_.string());
  }
  if (unread_.starts_with("\xEF\xBB\xBF")) unread_.remove_prefix(3);
  const std::size_t first_return = unread_.find('\r');
  if (first_return < unread_.size() - 1 && unread_.find('\n') >= unread_.size() - 1 &&
      unread_[first_return + 1] != '\n') {
    line_end_ = '\r';
  }
}

bool LineReader::read_more() {
  const std::size_t kept = unread_.size();
  if (kept >= most_line_bytes) {
    ++number_;
    fail(fmt::format("the line is longer than the limit of {} MB.", most_line_bytes >> 20));
  }
  if (kept > 0) std::memmove(buffer_.data(), unread_.data(), kept);
  if (kept > buffer_.size() / 2) buffer_.resize(2 * buffer_.size());
  stream_.read(buffer_.data() + kept, static_cast<std::streamsize>(buffer_.size() - kept));
  if (stream_.bad()) fail(fmt::format("cannot read on: {}.", std::strerror(errno)));
  const auto added = static_cast<std::size_t>(stream_.gcount());
  bytes_read_ += added;
  unread_ = {buffer_.data(), kept + added};
  return added > 0;
}

std::optional<std::string_view> LineReader::next() {
  std::size_t end = unread_.find(line_end_);
  while (end == std::string_view::npos && read_more()) end = unread_.find(line_end_);
  if (unread_.empty()) return std::nullopt;
  std::string_view line = unread_.substr(0, end);
  lacks_line_end_ = end == std::string_view::npos;
  unread_.remove_prefix(line.size() + (lacks_line_end_ ? 0 : 1));
  // Files from DOS end with Ctrl-Z.
  while (line.ends_with('\r') || line.ends_with('\x1A')) line.remove_suffix(1);
  ++number_;
  return line;
}

double LineReader::share_read() const {
  return static_cast<double>(bytes_read_ - unread_.size()) / static_cast<double>(file_bytes_);
}

void LineReader::fail(std::string_view message) const {
  throw Error(ErrorKind::input, "{}:{}: {}", file_.string(), number_, message);
}

}  // namespace seam
