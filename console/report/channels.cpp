#include "console/report/channels.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "core/files/column_names.hpp"

namespace seam::report {
namespace {

/// Of translations, and of rotations.
const std::array all_motion_endings = {motion_endings(Dof::ux), motion_endings(Dof::rx)};
const std::array force_endings = {force_ending(Dof::ux), force_ending(Dof::rx)};

/// Empty unless `text` has that ending.
std::string_view before(std::string_view ending, std::string_view text) {
  return text.substr(0, text.ends_with(ending) ? text.size() - ending.size() : 0);
}

/// Says that the channel is at the DOF that a label such as "roof_ux" ends in, if it does.
bool locate(Channel& channel, std::string_view label) {
  if (label.size() < 4 || label[label.size() - 3] != '_') return false;
  const auto name = std::ranges::find(dof_names, label.substr(label.size() - 2));
  if (name == dof_names.end()) return false;
  channel.label = label;
  channel.dof = static_cast<Dof>(name - dof_names.begin());
  channel.is_signal = false;
  return true;
}

}  // namespace

ChannelIndex::ChannelIndex(const RunFiles& run, const std::vector<std::string>& headers,
                           const std::vector<ColumnPeak>& peaks) {
  by_header_.reserve(std::max(headers.size(), peaks.size()));
  const std::size_t leading = headers[0] == "stage" ? 2 : 1;
  for (std::size_t i = leading; i < headers.size(); ++i) enter(headers[i]).place = i;
  for (const ColumnPeak& peak : peaks) enter(peak.column).peak = std::abs(peak.value);
  for (const RunFiles::Part& part : run.substructures) forces[part.name];
  for (Channel& channel : all) {
    if (channel.header.starts_with("ground_motion_")) channel.is_signal = false;
    sort_motion(channel);
    sort_force(channel);
    sort_tracking(channel);
  }
}

Channel& ChannelIndex::enter(std::string_view header) {
  Channel*& channel = by_header_[header];
  if (channel == nullptr) channel = &all.emplace_back(Channel{header});
  return *channel;
}

const Channel* ChannelIndex::find(std::string_view header) const {
  const auto entry = by_header_.find(header);
  return entry == by_header_.end() ? nullptr : entry->second;
}

const Channel* ChannelIndex::written(std::string_view header) const {
  const Channel* channel = find(header);
  return channel != nullptr && channel->place ? channel : nullptr;
}

std::string ChannelIndex::motion_at(const Channel& channel, std::size_t derivative) {
  return std::string(channel.label) + all_motion_endings[is_rotation(channel.dof)][derivative];
}

void ChannelIndex::sort_motion(Channel& channel) {
  for (const bool turns : {false, true}) {
    for (std::size_t derivative = 0; derivative < 3; ++derivative) {
      if (!locate(channel, before(all_motion_endings[turns][derivative], channel.header))) continue;
      if (derivative == 0) displacements[turns].push_back(&channel);
      if (derivative == 2 && !turns) accelerations.push_back(&channel);
    }
  }
}

void ChannelIndex::sort_force(Channel& channel) {
  for (const std::string& ending : force_endings) {
    const std::string_view stem = before(ending, channel.header);
    if (locate(channel, before("_imposing", stem))) return imposing.push_back(&channel);
    // Names may hold underscores, so the substructure's is the longest that is known.
    for (std::size_t split = stem.size(); split-- > 0;) {
      const auto part = stem[split] == '_' ? forces.find(stem.substr(0, split)) : forces.end();
      if (part != forces.end() && locate(channel, stem.substr(split + 1)))
        return part->second.push_back(&channel);
    }
  }
}

void ChannelIndex::sort_tracking(Channel& commanded) {
  const std::string_view header = commanded.header;
  const std::size_t at = header.rfind("_commanded_");
  if (at == header.npos) return;
  const std::string_view name = header.substr(0, at);
  const auto measured =
      by_header_.find(fmt::format("{}_measured{}", name, header.substr(header.rfind('_'))));
  if (measured == by_header_.end()) return;
  commanded.is_signal = measured->second->is_signal = false;
  tracked.push_back({name, &commanded, measured->second});
}

}  // namespace seam::report
