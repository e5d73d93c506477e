#include <algorithm>
#include <array>
#include <cmath>

#include "core/error.hpp"
#include "core/files/cells.hpp"
#include "core/names.hpp"
#include "core/signals/formats/formats.hpp"
#include "core/signals/record.hpp"

namespace seam {
namespace {

struct Format {
  std::string_view name;
  bool (*recognises)(Head);
  std::vector<Channel> (*read)(LineReader&);
};

constexpr auto formats = std::to_array<Format>({
    {"COSMOS", is_cosmos, read_cosmos},
    {"USGS SMC", is_smc, read_smc},
    {"CSMIP", is_csmip, read_csmip},
    {"K-NET", is_knet, read_knet},
    {"ESM", is_esm, read_esm},
    {"PEER", is_peer, read_peer},
});

const Format* find_format(const std::filesystem::path& file) {
  constexpr std::size_t head_lines = 64;
  constexpr std::size_t head_columns = 400;
  LineReader lines(file);
  std::vector<std::string> head;
  while (const auto line = head.size() < head_lines ? lines.next() : std::nullopt) {
    if (!head.empty() || !trim(*line).empty())
      head.push_back(lower_case(line->substr(0, head_columns)));
  }
  const auto found = std::ranges::find_if(
      formats, [&](const Format& format) { return !head.empty() && format.recognises(head); });
  return found == formats.end() ? nullptr : &*found;
}

RecordFile read_channels(const std::filesystem::path& file) {
  const Format* format = find_format(file);
  if (format == nullptr) return read_plain_record(file);
  LineReader lines(file);
  return {std::string(format->name), format->read(lines)};
}

/// What the channel holds if that is not acceleration; else empty.
std::string other_quantity_of(const Channel& channel) {
  if (!channel.unit || !channel.other_quantity.empty()) return channel.other_quantity;
  if (channel.unit->dimension == dimension::acceleration) return {};
  return std::string(quantity_name(channel.unit->dimension).value_or("another quantity"));
}

std::string list_channels(const std::vector<Channel>& channels) {
  constexpr std::size_t most_listed = 40;
  std::string list;
  for (std::size_t i = 0; i < std::min(channels.size(), most_listed); ++i) {
    list += fmt::format("\n  {}: {}", i + 1, channels[i].title);
  }
  return list;
}

Channel& choose_channel(const std::string& file, std::vector<Channel>& channels,
                        std::optional<std::int64_t> number) {
  if (number && (*number < 1 || *number > std::ssize(channels))) {
    throw Error(ErrorKind::input, "{} has no channel {}. It has:{}", file, *number,
                list_channels(channels));
  }
  if (number) return channels[*number - 1];
  const auto may_be_acceleration = [](const Channel& c) { return other_quantity_of(c).empty(); };
  if (std::ranges::count_if(channels, may_be_acceleration) > 1) {
    throw Error(ErrorKind::input,
                "{} has {} channels. Choose one with --channel N, or `channel = N` beside `record` "
                "in the experiment:{}",
                file, channels.size(), list_channels(channels));
  }
  const auto only = std::ranges::find_if(channels, may_be_acceleration);
  return only == channels.end() ? channels.front() : *only;
}

void require_units_and_step(const std::string& file, const Channel& channel,
                            const RecordOptions& options) {
  const bool lacks_units = !channel.unit && !options.units;
  const bool lacks_step = !channel.step && !options.step;
  if (!lacks_units && !lacks_step) return;
  const auto lacking = [&](std::string_view units, std::string_view step) {
    return fmt::format("{}{}{}", lacks_units ? units : "", lacks_units && lacks_step ? " and " : "",
                       lacks_step ? step : "");
  };
  throw Error(ErrorKind::input,
              "{} does not give its {}. Add {}, or {} beside `record` in the experiment.", file,
              lacking("units", "time step"),
              lacking("--record-units (g, m/s2, cm/s2, ...)", "--record-step (in seconds)"),
              lacking("`units = \"...\"`", "`step = ...`"));
}

double agreed_unit(const std::string& file, const Channel& channel, const RecordOptions& options) {
  if (!options.units) return channel.unit->in_si;
  const std::optional<Unit> given = parse_unit(*options.units);
  if (!given || given->dimension != dimension::acceleration) {
    throw Error(ErrorKind::input,
                "{}: the units given (--record-units, or `units`) are {}; expected a unit of "
                "acceleration, such as g, m/s2, cm/s2, gal, mm/s2, in/s2 or ft/s2.",
                file, excerpt(*options.units));
  }
  if (!channel.unit) return given->in_si;
  if (std::abs(given->in_si / channel.unit->in_si - 1.0) > 1e-9) {
    throw Error(ErrorKind::input,
                "{} says that its unit is {:g} m/s2, which contradicts the units given, {}. Leave "
                "out --record-units (or `units`); to scale the record, use --scale.",
                file, channel.unit->in_si, excerpt(*options.units));
  }
  return channel.unit->in_si;
}

double agreed_step(const std::string& file, const Channel& channel, const RecordOptions& options) {
  const double step = channel.step ? *channel.step : *options.step;
  if (!(step >= 1e-9 && step <= 1e6)) {
    throw Error(ErrorKind::input,
                "{}: the time step is {}; expected seconds above 0, such as 0.01.", file, step);
  }
  if (options.step && std::abs(*options.step / step - 1.0) > 1e-3) {
    throw Error(ErrorKind::input,
                "{} says that its time step is {:g} s, which contradicts the step given, {:g} s. "
                "Leave out --record-step (or `step` beside `record`).",
                file, step, *options.step);
  }
  return step;
}

}  // namespace

bool has_record_format(const std::filesystem::path& file) { return find_format(file) != nullptr; }

Record read_record(const std::filesystem::path& file, const RecordOptions& options) {
  RecordFile contents = read_channels(file);
  Channel& channel = choose_channel(file, contents.channels, options.channel);
  if (const std::string other = other_quantity_of(channel); !other.empty()) {
    throw Error(ErrorKind::input,
                "{} holds {}, not acceleration. Give the acceleration of the same record.",
                file.string(), other);
  }
  if (channel.values.size() < 2) {
    throw Error(ErrorKind::input, "{} holds fewer than two samples.", file.string());
  }
  require_units_and_step(file, channel, options);
  Record record{channel.title, contents.format, agreed_step(file, channel, options),
                std::move(channel.values)};
  record.scale(agreed_unit(file, channel, options));
  return record;
}

}  // namespace seam
