#include "proto/journal_reader.hpp"

#include <zlib.h>

#include "core/error.hpp"
#include "proto/seam/v1/journal.pb.h"

namespace seam {
namespace {

std::optional<JournalHeader::Entry> decode(const v1::JournalHeader::Substructure& message) {
  Description description{.kind = message.kind(),
                          .needs_ground_motion = message.needs_ground_motion(),
                          .can_revert = message.can_revert(),
                          .can_reset = message.can_reset(),
                          .measures_motion = message.measures_motion(),
                          .is_hardware = message.is_hardware(),
                          .is_real_time = message.is_real_time()};
  if (message.own_mass_size() > std::ssize(description.own_mass)) return std::nullopt;
  std::copy(message.own_mass().begin(), message.own_mass().end(), description.own_mass.begin());
  for (const auto& point : message.points()) {
    description.points.push_back({point.name()});
    for (const std::uint32_t dof : point.dofs()) {
      if (dof >= dof_names.size()) return std::nullopt;
      description.points.back().dofs.push_back(static_cast<Dof>(dof));
    }
  }
  for (const auto& in : message.inputs()) description.inputs.push_back({in.name(), in.unit()});
  for (const auto& out : message.outputs()) description.outputs.push_back({out.name(), out.unit()});

  const std::size_t size = dofs_of(description.points).size();
  std::vector<SparseMatrix::Entry> probed;
  for (const auto& entry : message.probed_stiffness()) {
    if (entry.row() >= size || entry.column() >= size) return std::nullopt;
    probed.push_back(
        {static_cast<int>(entry.row()), static_cast<int>(entry.column()), entry.value()});
  }
  return JournalHeader::Entry{message.name(), description, message.specimen(),
                              probed.empty() ? SparseMatrix() : SparseMatrix(size, size, probed)};
}

}  // namespace

JournalReader::JournalReader(const std::filesystem::path& run_folder)
    : file_(run_folder / journal_file_name), stream_(file_, std::ios::binary) {
  std::string magic(journal_magic.size(), '\0');
  if (!stream_.read(magic.data(), std::ssize(magic)) || magic != journal_magic) {
    throw Error(ErrorKind::input, "{} holds no journal ({}). Give the folder that a run wrote.",
                run_folder.string(), journal_file_name);
  }
  bytes_left_ = std::filesystem::file_size(file_) - magic.size();
  v1::JournalHeader message;
  if (!read_frame() || !message.ParseFromString(frame_)) refuse_damage();
  if (message.format_version() > journal_format_version) {
    throw Error(ErrorKind::input,
                "{} has format version {}, but this Seam reads up to {}. Use Seam {} or later.",
                file_.string(), message.format_version(), journal_format_version,
                message.seam_version());
  }
  header_ = {message.run_id(), message.step()};
  for (const auto& substructure : message.substructures()) {
    std::optional<JournalHeader::Entry> entry = decode(substructure);
    if (!entry) refuse_damage();
    step_.exchanges.emplace_back(entry->description);
    header_.substructures.push_back(*std::move(entry));
  }
  row_width_ = journal_row_width(header_);
}

void JournalReader::refuse_damage() const {
  throw Error(ErrorKind::input, "{} is damaged, {} bytes before its end. Restore it from a copy.",
              file_.string(), bytes_left_);
}

bool JournalReader::read_frame() {
  std::uint32_t head[2] = {};
  if (!stream_.read(reinterpret_cast<char*>(head), sizeof head)) return false;
  if (sizeof head + head[0] > bytes_left_) return false;
  bytes_left_ -= sizeof head + head[0];
  frame_.resize(head[0]);
  stream_.read(frame_.data(), head[0]);
  if (crc32(0, reinterpret_cast<const std::uint8_t*>(frame_.data()), head[0]) == head[1])
    return true;
  if (bytes_left_ > 0) refuse_damage();
  return false;
}

const JournalStep* JournalReader::next() {
  while (read_values_ == block_.size()) {
    if (!read_frame()) return nullptr;
    v1::JournalBlock message;
    if (!message.ParseFromString(frame_) || message.values_size() % row_width_ != 0)
      refuse_damage();
    block_.assign(message.values().begin(), message.values().end());
    read_values_ = 0;
  }
  const double* value = block_.data() + read_values_;
  read_values_ += row_width_;
  if (!(value[0] >= 0.0 && value[0] < 1e9 && value[1] >= 0.0 && value[1] < 1e18)) refuse_damage();
  step_.stage = static_cast<int>(*value++);
  step_.step = static_cast<std::int64_t>(*value++);
  const double time = *value++;
  for (std::size_t i = 0; i < step_.exchanges.size(); ++i) {
    auto& [command, answer, committed] = step_.exchanges[i];
    command.stage = step_.stage == 0 ? Stage::dynamics : Stage::statics;
    command.time = time;
    command.time_step = step_.stage == 0 && step_.step > 0 ? header_.step : 0.0;
    visit_exchange(header_.substructures[i].description, command, answer, committed,
                   [&](std::span<double> values) {
                     std::copy_n(value, values.size(), values.begin());
                     value += values.size();
                   });
  }
  return &step_;
}

}  // namespace seam
