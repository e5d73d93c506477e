#include "console/live/state_text.hpp"

#include <nlohmann/json.hpp>

#include "console/base64.hpp"

namespace seam::live {
namespace {

using Json = nlohmann::json;
using console::base64;

template <typename Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

template <typename Items, typename Convert>
Json list_of(const Items& items, Convert convert) {
  Json list = Json::array();
  for (const auto& item : items) list.push_back(convert(item));
  return list;
}

Json json_of(const Scene& scene) {
  const auto ground = [](const GroundTrace& trace) {
    return Json{{"direction", trace.direction},
                {"title", trace.title},
                {"acceleration", base64(trace.acceleration)}};
  };
  const auto track = [](const Track& one) {
    return Json{{"name", one.name}, {"is_rotation", one.is_rotation}, {"part", or_null(one.part)}};
  };
  const auto part = [](const Part& one) {
    return Json{
        {"name", one.name},     {"kind", one.kind},     {"is_simulated", one.is_simulated},
        {"limits", one.limits}, {"places", one.places}, {"stands_on_ground", one.stands_on_ground}};
  };
  return {{"duration", scene.duration},
          {"is_real_time", scene.is_real_time},
          {"static_stages", scene.static_stages},
          {"ground", list_of(scene.ground, ground)},
          {"tracks", list_of(scene.tracks, track)},
          {"parts", list_of(scene.parts, part)},
          {"places", scene.places},
          {"is_laboratory", scene.is_laboratory}};
}

Json link_of(const Part& part) {
  if (!part.link) return {};
  constexpr std::array states = {"connected", "holding", "reconnecting", "lost"};
  const LinkView link = part.link->view();
  return {{"site", link.site},
          {"address", link.address},
          {"state", states.at(static_cast<std::size_t>(link.state))},
          {"round_trip", link.round_trip}};
}

/// These need no escaping, and so go into the text directly, which is ten times faster.
using Arrays = std::vector<std::pair<const char*, std::string>>;

void add_picture(const Picture& picture, const Known& known, Json& state, Arrays& arrays) {
  if (!known.has_scene) state["scene"] = json_of(picture.scene);
  state["stage"] = picture.stage.load();
  state["step"] = picture.step.load();
  state["last_step"] = picture.last_step.load();
  state["links"] = list_of(picture.scene.parts, link_of);
  std::vector<float> nearness;
  for (const Meter& meter : picture.meters)
    nearness.insert(nearness.end(), {meter.now, meter.most});
  const Gauges gauges = picture.gauges();
  state["energy_error"] = or_null(gauges.energy_error);
  state["figures"] = gauges.figures;
  std::vector<std::size_t> tracks;
  for (std::size_t track = 0; track < picture.scene.tracks.size(); ++track) {
    if (!known.tracks || known.tracks->contains(track)) tracks.push_back(track);
  }
  const Traces::Excerpt excerpt = picture.traces.read(known.traces, tracks);
  state["tracks"] = tracks;
  state["edition"] = excerpt.mark.edition;
  state["buckets"] = excerpt.mark.buckets;
  arrays = {{"nearness", base64(nearness)},
            {"closed", base64(excerpt.closed)},
            {"open", base64(excerpt.open)},
            {"latest", base64(excerpt.latest)}};
  if (!known.has_recent_shape) arrays.emplace_back("shape", base64(gauges.shape));
}

}  // namespace

std::string state_text(const News& news, const Standing& standing,
                       const std::vector<MessageLog::Message>& messages, const Known& known,
                       bool may_act) {
  const auto alarm = [](const Alarm& one) {
    constexpr std::array levels = {"notice", "warning", "danger"};
    return Json{{"level", levels.at(static_cast<std::size_t>(one.level))},
                {"title", one.title},
                {"detail", one.detail},
                {"advice", one.advice}};
  };
  const auto message = [](const MessageLog::Message& one) {
    return Json{
        {"number", one.number}, {"time", one.time}, {"is_grave", one.is_grave}, {"text", one.text}};
  };
  Json state = {{"title", news.title},
                {"folder", news.folder},
                {"state", standing.state},
                {"has_ended", !news.ending.empty()},
                {"may_act", may_act},
                {"actions", may_act ? standing.actions : std::vector<std::string>{}},
                {"alarms", list_of(standing.alarms, alarm)},
                {"facts", standing.facts},
                {"tolerance", or_null(news.tolerance)},
                {"residuals", news.residuals},
                {"messages", list_of(messages, message)}};
  Arrays arrays;
  if (news.picture) add_picture(*news.picture, known, state, arrays);
  std::string text = state.dump(-1, ' ', false, Json::error_handler_t::replace);
  text.pop_back();
  for (const auto& [key, array] : arrays)
    text.append(",\"").append(key).append("\":\"").append(array).append("\"");
  return text += '}';
}

}  // namespace seam::live
