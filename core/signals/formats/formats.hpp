#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/files/line_reader.hpp"
#include "core/units.hpp"

namespace seam {

/// One series of a record file, with no more than the file says of it.
struct Channel {
  std::string title;
  /// What the file calls it, if that is not acceleration: "velocity", say.
  std::string other_quantity;
  std::optional<Unit> unit;
  std::optional<double> step;
  std::vector<double> values;
};

struct RecordFile {
  std::string format;
  std::vector<Channel> channels;  ///< At least one.
};

/// The first lines of a file, in lower case.
using Head = std::span<const std::string>;

/// Each published format has a test of a file's head, and a reader that starts at its first line.
bool is_cosmos(Head head);
bool is_csmip(Head head);
bool is_esm(Head head);
bool is_knet(Head head);
bool is_peer(Head head);
bool is_smc(Head head);
std::vector<Channel> read_cosmos(LineReader& lines);
std::vector<Channel> read_csmip(LineReader& lines);
std::vector<Channel> read_esm(LineReader& lines);
std::vector<Channel> read_knet(LineReader& lines);
std::vector<Channel> read_peer(LineReader& lines);
std::vector<Channel> read_smc(LineReader& lines);

/// Columns of numbers, with or without time and a header, or one series that runs on from line to
/// line.
RecordFile read_plain_record(const std::filesystem::path& file);

}  // namespace seam
