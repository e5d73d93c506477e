#include "coordinator/request.hpp"

#include <utility>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "coordinator/digests.hpp"
#include "core/error.hpp"
#include "core/files/durable.hpp"
#include "core/files/json_file.hpp"

namespace seam {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Resumption, time, position, step)

namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

constexpr int request_format_version = 1;

/// Calls `visit` with the key and the member of each setting.
template <typename Visit>
void for_each_setting(Request& request, Visit visit) {
  Overrides& overrides = request.overrides;
  visit("experiment", request.experiment);
  visit("records", overrides.records);
  visit("record_units", overrides.record_options.units);
  visit("record_step_s", overrides.record_options.step);
  visit("channel", overrides.record_options.channel);
  visit("scale", overrides.scale);
  visit("pga_m_s2", overrides.pga);
  visit("step_s", overrides.step);
  visit("duration_s", overrides.duration);
  visit("integrator", overrides.integrator);
  visit("nodes", overrides.nodes);
  visit("certs", overrides.links.certs);
  visit("listen", overrides.links.listen);
  visit("reconnect_s", overrides.links.reconnect);
  visit("embedded", request.embedded);
  visit("allow_extrapolation", request.allow_extrapolation);
  visit("accelerator", request.accelerator);
  visit("tolerance", request.tolerance);
  visit("max_runs", request.most_runs);
  visit("run_id", request.run_id);
  visit("after", request.after);
  visit("rehearse", request.rehearse);
  visit("resumptions", request.resumptions);
  visit("digests", request.digests);
}

template <typename Value>
void put(Json& json, const char* key, const Value& value) {
  json[key] = value;
}

template <typename Value>
void put(Json& json, const char* key, const std::optional<Value>& value) {
  if (value) json[key] = *value;
}

template <typename Value>
void take(const Json& json, const char* key, Value& value) {
  json.at(key).get_to(value);
}

template <typename Value>
void take(const Json& json, const char* key, std::optional<Value>& value) {
  if (json.contains(key)) take(json, key, value.emplace());
}

/// Replaces each file that the request names by `place` of it. Returns the digests of the new ones.
template <typename Place>
Digests place_inputs(Request& request, Place place) {
  Digests digests;
  const auto settle = [&](const fs::path& input) {
    const fs::path placed = place(input);
    digests.add(placed);
    return placed.string();
  };
  request.experiment = settle(request.experiment);
  for (std::string& record : request.overrides.records) record = settle(record);
  for (std::string& node : request.overrides.nodes) {
    const std::size_t start = node.find('=') + 1;
    const std::string location = node.substr(start);
    if (fs::exists(location) || !NodeLocation::is_address(location))
      node = node.substr(0, start) + settle(location);
  }
  for (std::optional<fs::path>* folder : {&request.after, &request.overrides.links.certs}) {
    if (*folder) *folder = place(**folder);
  }
  return digests;
}

fs::path folder_of(const fs::path& file) {
  return fs::weakly_canonical(fs::absolute(file).parent_path());
}

/// Finds the inputs that were moved along with the request, from the folder `then` to `now`.
void follow_move(const fs::path& then, const fs::path& now, Request& request) {
  const auto moved = [&](const fs::path& input) {
    return (now / (folder_of(input) / input.filename()).lexically_relative(then))
        .lexically_normal();
  };
  const Digests found = place_inputs(request, [&](const fs::path& input) {
    return fs::exists(moved(input)) ? moved(input) : input;
  });
  for (const auto& [input, digest] : std::exchange(request.digests, {}))
    request.digests.emplace(found.all().contains(moved(input)) ? moved(input).string() : input,
                            digest);
}

std::optional<std::string> changed_input(const Request& request) {
  for (const auto& [input, digest] : request.digests) {
    if (digest_of_file(input) != digest) return input;
  }
  return std::nullopt;
}

void find_unchanged_inputs(const fs::path& then, const fs::path& now, Request& request) {
  if (!changed_input(request)) return;
  follow_move(then, now, request);
  if (const auto input = changed_input(request)) {
    throw Error(ErrorKind::input,
                "{} has {} since the run began, so its results so far no longer hold. Put the file "
                "back as it was, or start anew. A node's new address is given by --node.",
                *input, fs::exists(*input) ? "changed" : "gone");
  }
}

void apply_changes(const Changes& changes, Request& request) {
  request.allow_extrapolation |= changes.allow_extrapolation;
  if (changes.most_runs) request.most_runs = changes.most_runs;
  for (const std::string& node : changes.nodes) {
    const std::size_t split = node.find('=');
    if (split == std::string::npos || !NodeLocation::parse(node.substr(split + 1)).file.empty()) {
      throw Error(ErrorKind::input,
                  "--node is '{}'; expected NAME=ADDRESS, since a run goes on with the models that "
                  "it began with.",
                  node);
    }
    request.overrides.nodes.push_back(node);
  }
  LinkOptions& links = request.overrides.links;
  if (changes.links.certs) links.certs = changes.links.certs;
  if (changes.links.listen) links.listen = changes.links.listen;
  if (changes.links.reconnect) links.reconnect = changes.links.reconnect;
  request.models = changes.models;
}

}  // namespace

void refuse_hidden_specimen(const std::string& name, const Description& node, bool is_model) {
  if (node.is_hardware || node.can_revert || node.can_reset || is_model) return;
  throw Error(ErrorKind::input,
              "Substructure '{0}' can neither revert nor reset, so there may be a specimen behind "
              "it, which must never be taken through the run again. If it is a model, and has been "
              "started anew, add --replay {0}.",
              name);
}

void save_request(const fs::path& file, const Request& request) {
  Request saved = request;
  const Digests digests =
      place_inputs(saved, [](const fs::path& input) { return fs::absolute(input); });
  if (saved.digests.empty()) saved.digests = digests.all();
  Json json = {{"format_version", request_format_version}, {"folder", folder_of(file)}};
  for_each_setting(saved, [&](const char* key, const auto& value) { put(json, key, value); });
  write_durably(file, json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
}

Request load_request(const fs::path& file, const Changes& changes) {
  Request request;
  fs::path saved_in;
  use_json_file(file, request_format_version, [&](const Json& json) {
    take(json, "folder", saved_in);
    for_each_setting(request, [&](const char* key, auto& value) { take(json, key, value); });
  });
  find_unchanged_inputs(saved_in, folder_of(file), request);
  apply_changes(changes, request);
  return request;
}

}  // namespace seam
