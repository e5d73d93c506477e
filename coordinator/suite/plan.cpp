#include "coordinator/suite/plan.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include <fmt/format.h>

#include "coordinator/suite/lists.hpp"
#include "core/error.hpp"
#include "core/names.hpp"

namespace seam::suite {
namespace {

namespace fs = std::filesystem;

constexpr std::array measures = {Measure::scale, Measure::pga, Measure::sa};
/// A record whose motion after the run's end passes this share of its peak is cut short.
constexpr double most_share_cut_off = 0.25;

/// Fills in what the command line leaves unsaid.
void read_settings(const Field& file, SuiteRequest& request) {
  file.allow_keys(
      {"experiment", "title",          "records", "record_units", "record_step", "channel",
       "seeds",      "scale",          "pga",     "sa",           "period",      "damping",
       "floors",     "storey_heights", "iterate", "step",         "duration",    "integrator",
       "histories",  "timeout"});
  request.file = file.at("experiment").path();
  Overrides& overrides = request.overrides;
  for (const auto& [key, value] :
       {std::pair{"step", &overrides.step}, std::pair{"duration", &overrides.duration},
        std::pair{"period", &request.period}, std::pair{"timeout", &request.timeout}}) {
    if (const auto field = file.find(key); field && !*value) *value = field->positive();
  }
  if (const auto field = file.find("damping"); field && !request.damping)
    request.damping = field->within(0.0, 0.99);
  if (const auto field = file.find("integrator"); field && !overrides.integrator)
    overrides.integrator = field->text();
  if (const auto field = file.find("iterate")) request.iterate |= field->boolean();
  if (const auto field = file.find("histories")) request.histories |= field->boolean();
}

void add_levels(const Vector& levels, const std::string& source, Measure measure,
                std::map<Measure, std::set<double>>& given) {
  for (const double level : levels) {
    if (level == 0.0 || (level < 0.0 && measure != Measure::scale)) {
      throw Error(ErrorKind::input,
                  "{} has {}; expected levels above 0. Commas separate them, so write 0.5 with a "
                  "point.",
                  source, level);
    }
    given[measure].insert(level);
  }
}

std::map<Measure, std::set<double>> typed_levels(const SuiteRequest& request) {
  std::map<Measure, std::set<double>> given;
  const std::array lists = {&request.scales, &request.pgas, &request.spectral_accelerations};
  for (const Measure measure : measures) {
    const std::string option = fmt::format("--{}", key_of(measure));
    const std::vector<std::string>& texts = *lists[static_cast<std::size_t>(measure)];
    if (texts.empty()) continue;
    // As one list, so that the g of "0.2 0.4g" holds for both.
    const std::string text = fmt::format("{}", fmt::join(texts, ","));
    add_levels(parse_list(text, option, measure != Measure::scale), option, measure, given);
  }
  return given;
}

std::map<Measure, std::set<double>> written_levels(const Field& file) {
  std::map<Measure, std::set<double>> given;
  for (const Measure measure : measures) {
    const bool has_unit = measure != Measure::scale;
    const Dimension dimension = has_unit ? dimension::acceleration : dimension::none;
    for (const Field& item : file.items(key_of(measure))) {
      const std::string source = fmt::format("{}: {}", item.place(), key_of(measure));
      add_levels(item.is_text() ? parse_list(item.text(), source, has_unit, item.unit(dimension))
                                : Vector{item.number(dimension)},
                 source, measure, given);
    }
  }
  return given;
}

Intensity read_intensity(const SuiteRequest& request, const std::optional<Field>& file) {
  auto given = typed_levels(request);
  if (given.empty() && file) given = written_levels(*file);
  if (given.size() > 1) {
    throw Error(ErrorKind::input, "Give the levels by only one of scale, pga and sa.");
  }
  Intensity intensity;
  for (const auto& [measure, levels] : given) intensity = {measure, {levels.begin(), levels.end()}};
  if (intensity.measure != Measure::sa) return intensity;
  intensity.period = request.period;
  intensity.damping = request.damping.value_or(intensity.damping);
  return intensity;
}

void check_options(const SuiteRequest& request) {
  const auto refuse_unless = [](bool is_right, const char* option, const char* expected) {
    if (!is_right) throw Error(ErrorKind::input, "{} must be {}.", option, expected);
  };
  const double period = request.period.value_or(1.0);
  refuse_unless(period >= 1e-3 && period <= 100.0, "--period", "from 0.001 to 100 seconds");
  const double damping = request.damping.value_or(0.0);
  refuse_unless(damping >= 0.0 && damping < 1.0, "--damping", "a share below 1, such as 0.05");
  refuse_unless(request.timeout.value_or(1.0) > 0.0, "--timeout", "seconds, above 0");
  const std::int64_t jobs = request.jobs.value_or(1);
  refuse_unless(jobs >= 1 && jobs <= 512, "--jobs", "from 1 to 512");
  const Request& iteration = request.iteration;
  refuse_unless(
      request.iterate || !(iteration.accelerator || iteration.tolerance || iteration.most_runs),
      "--accelerator, --tolerance and --max-runs", "given with --iterate");
}

void read_storeys(const Field& file, Plan& plan) {
  for (const Field& name : file.items("floors")) {
    const std::size_t point = plan.experiment.layout.point(name);
    if (std::ranges::count(plan.floors, point) > 0) name.reject("each floor once");
    plan.floors.push_back(point);
    for (const GroundMotion& motion : plan.experiment.ground_motions) {
      if (plan.experiment.layout.find(point, motion.direction)) continue;
      name.reject(
          fmt::format("a point with {}, as the ground moves so", name_of(motion.direction)));
    }
  }
  const auto heights = file.find("storey_heights");
  if (!heights) return;
  for (const Field& height : heights->items())
    plan.storey_heights.push_back(height.positive(dimension::length));
  if (!heights->is_list()) plan.storey_heights.resize(plan.floors.size(), plan.storey_heights[0]);
  if (plan.floors.empty() || plan.storey_heights.size() != plan.floors.size()) {
    heights->reject(fmt::format("one height, or one for each of the {} floors", plan.floors.size()),
                    "Name them from the ground up, as floors = [\"floor1\", \"roof\"].");
  }
}

bool is_cut_short(const Earthquake& earthquake, double end) {
  const double strong = most_share_cut_off * earthquake.peak();
  return std::ranges::any_of(earthquake.components, [&](const Record& record) {
    const double kept = std::min(end / record.step + 1.0, double(record.acceleration.size()));
    return std::any_of(record.acceleration.begin() + std::llround(kept), record.acceleration.end(),
                       [&](double value) { return std::abs(value) > strong; });
  });
}

/// Unless the experiment sets a duration, each record sets its own.
void check_durations(Plan& plan) {
  std::vector<const Earthquake*> read;
  for (const Earthquake& earthquake : plan.earthquakes) {
    if (earthquake.is_read()) read.push_back(&earthquake);
  }
  const auto [shortest, longest] = std::ranges::minmax(read, {}, &Earthquake::duration);
  const auto end_under = [&](const Earthquake* earthquake) {
    const Overrides overrides = plan.overrides(*earthquake, 1.0);
    const Analysis analysis = read_experiment(plan.request.file, overrides).analysis;
    return analysis.time(analysis.steps);
  };
  end_under(shortest);  // Refuses a step that is longer than that record.
  const double end = end_under(longest);
  std::vector<std::string> names;
  for (const Earthquake& earthquake : plan.earthquakes) {
    if (is_cut_short(earthquake, end)) names.push_back(earthquake.name);
  }
  if (names.empty()) return;
  plan.warnings.push_back(fmt::format(
      "The runs end at {:g} s, while {} record(s) still shake strongly: {}. Give a longer "
      "--duration, or take the duration out of the experiment so that each record sets its own.",
      end, names.size(), list_names(names)));
}

void fit_to_links(Plan& plan) {
  // A test is worth an hour's wait for a node, and one run of hundreds is not.
  const LinkOptions& links = plan.experiment.links;
  if (links.certs && !links.reconnect) plan.request.overrides.links.reconnect = 60.0;
  // Only one worker can listen where a node joins.
  for (const SubstructureEntry& entry : plan.experiment.substructures) {
    if (entry.node.location.joins()) plan.request.jobs = 1;
  }
}

Overrides with_motion(Overrides overrides, const Earthquake& earthquake, double scale) {
  overrides.motions = earthquake.components;
  overrides.scale = scale;
  return overrides;
}

}  // namespace

const char* key_of(Measure measure) {
  return std::array{"scale", "pga", "sa"}[static_cast<std::size_t>(measure)];
}

Overrides Plan::overrides(const Earthquake& earthquake, double scale) const {
  return with_motion(request.overrides, earthquake, scale);
}

Plan read_plan(SuiteRequest request) {
  const Field top = read_experiment_file(request.file);
  const auto file = top.find("experiment") ? std::optional(top) : std::nullopt;
  const bool has_typed_spectrum = request.period || request.damping;
  if (file) read_settings(*file, request);
  check_options(request);
  const Intensity intensity = read_intensity(request, file);
  if (has_typed_spectrum && intensity.measure != Measure::sa) {
    throw Error(ErrorKind::input,
                "--period and --damping belong to --sa. Give the levels with it.");
  }
  std::vector<Earthquake> earthquakes =
      read_earthquakes(request, file, file ? read_experiment_file(request.file) : top);
  request.overrides.records.clear();
  const Earthquake& first = *std::ranges::find_if(earthquakes, &Earthquake::is_read);
  Experiment experiment = read_experiment(request.file, with_motion(request.overrides, first, 1.0));
  const std::string title =
      file && file->find("title") ? file->at("title").text() : experiment.title;
  Plan plan{std::move(request), std::move(earthquakes), intensity, std::move(experiment), title};
  if (plan.runs() > most_suite_runs) {
    throw Error(ErrorKind::input, "{} ground motions at {} levels are {} runs; the limit is {}.",
                plan.earthquakes.size(), intensity.levels.size(), plan.runs(), most_suite_runs);
  }
  if (file) read_storeys(*file, plan);
  fit_to_links(plan);
  check_durations(plan);
  return plan;
}

}  // namespace seam::suite
