#include "coordinator/suite/tables.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "coordinator/suite/statistics.hpp"
#include "core/signals/response_spectrum.hpp"
#include "core/version.hpp"

namespace seam::suite {
namespace {

using Json = nlohmann::ordered_json;

constexpr int suite_format_version = 1;
constexpr std::size_t most_failures_listed = 100;
constexpr std::size_t most_failures_shown = 5;
constexpr std::array fates = {Fate::completed, Fate::diverged, Fate::failed, Fate::missing};

std::size_t index_of(Fate fate) { return static_cast<std::size_t>(fate); }

void add_number(std::string& row, double value) {
  row += ',';
  if (!std::isnan(value)) fmt::format_to(std::back_inserter(row), "{}", value);
}

std::string shown(double percentile) {
  if (std::isfinite(percentile)) return fmt::format("{:.4g}", percentile);
  return std::isnan(percentile) ? "unknown" : "diverged";
}

double own_intensity(const Earthquake& earthquake, const Intensity& intensity, double period) {
  if (intensity.measure == Measure::scale) return 1.0;
  if (intensity.measure == Measure::pga || !earthquake.is_read()) return earthquake.peak();
  double greatest = 0.0;
  for (const Record& component : earthquake.components) {
    greatest =
        std::max(greatest, response_spectrum(component, Vector{period}, intensity.damping).front());
  }
  return greatest;
}

}  // namespace

Scaling::Scaling(const Plan& plan, const Survey& survey) : plan_(plan) {
  const Intensity& intensity = plan.intensity;
  const double period = intensity.period.value_or(survey.first_period);
  label_ = intensity.measure == Measure::sa
               ? fmt::format("Sa({:g} s, {:g}%)", period, 100.0 * intensity.damping)
               : (intensity.measure == Measure::pga ? "PGA" : "Scale");
  for (const Earthquake& earthquake : plan.earthquakes)
    unscaled_.push_back(own_intensity(earthquake, intensity, period));
}

double Scaling::scale_of(std::size_t run) const {
  return plan_.level_of(run) / unscaled_[plan_.earthquake_of(run)];
}

std::string text_cell(std::string_view text) {
  if (text.empty()) return {};
  const bool is_formula = text.find_first_of("=+-@\t\r ") == 0;
  const bool is_number = text.find_first_not_of("0123456789.,-+/:eE% ") == std::string_view::npos;
  std::string cell = is_formula || is_number ? "'" : "";
  for (const char letter : text) {
    cell.append(letter == '"' ? 2 : 1, letter == '\n' || letter == '\r' ? ' ' : letter);
  }
  return cell.find_first_of(",;\"\t") == std::string::npos ? cell : '"' + cell + '"';
}

Tables::Tables(const Plan& plan, const Survey& survey, const Scaling& scaling,
               const std::vector<Result>& results)
    : plan_(plan), survey_(survey), scaling_(scaling), results_(results) {
  for (std::size_t i = 0; i < plan.intensity.levels.size(); ++i) levels_.push_back(summarise(i));
}

Tables::Level Tables::summarise(std::size_t level) const {
  Level summary;
  std::vector<Vector> by_column(survey_.columns.size());
  for (std::size_t run = level; run < results_.size(); run += plan_.intensity.levels.size()) {
    const Result& result = results_[run];
    ++summary.counts[index_of(result.fate)];
    if (result.fate != Fate::completed) continue;
    for (std::size_t i = 0; i < by_column.size(); ++i) by_column[i].push_back(result.peaks[i]);
  }
  const auto [completed, diverged, failed, missing] = summary.counts;
  for (Vector& peaks : by_column)
    summary.statistics.push_back(percentiles(std::move(peaks), failed + missing, diverged));
  return summary;
}

std::size_t Tables::count(Fate fate) const {
  return std::ranges::count(results_, fate, &Result::fate);
}

Status Tables::status() const {
  if (count(Fate::missing) > 0) return Status::stopped;
  return count(Fate::failed) == 0 && count(Fate::completed) > 0 ? Status::completed
                                                                : Status::failed;
}

std::string Tables::level_header() const {
  const Measure measure = plan_.intensity.measure;
  return fmt::format("{}{}", key_of(measure), measure == Measure::scale ? "" : "_m_s2");
}

std::string Tables::peaks_csv() const {
  const SuiteRequest& request = plan_.request;
  const bool is_spectral = plan_.intensity.measure == Measure::sa;
  std::string text =
      fmt::format("run,record,{}scale,pga_m_s2,status,steps,{}{},{}remarks\n",
                  is_spectral ? "sa_m_s2," : "", request.iterate ? "solver_runs," : "",
                  fmt::join(survey_.columns, ","), request.histories ? "history," : "");
  Vector unscaled_pgas;
  for (const Earthquake& earthquake : plan_.earthquakes) unscaled_pgas.push_back(earthquake.peak());
  for (std::size_t run = 0; run < results_.size(); ++run) {
    const Result& result = results_[run];
    const std::size_t earthquake = plan_.earthquake_of(run);
    text += fmt::format("{},{}", run + 1, text_cell(plan_.earthquakes[earthquake].name));
    if (is_spectral) add_number(text, plan_.level_of(run));
    add_number(text, scaling_.scale_of(run));
    add_number(text, plan_.intensity.measure == Measure::pga
                         ? plan_.level_of(run)
                         : std::abs(scaling_.scale_of(run)) * unscaled_pgas[earthquake]);
    text += fmt::format(",{},{}", name_of(result.fate), result.steps);
    if (request.iterate) text += fmt::format(",{}", result.solver_runs);
    for (std::size_t i = 0; i < survey_.columns.size(); ++i)
      add_number(text, result.fate == Fate::completed ? result.peaks[i] : NAN);
    if (request.histories) text += "," + text_cell(result.history);
    const std::string warnings = fmt::format("{}", fmt::join(result.warnings, " "));
    text += "," + text_cell(result.reason.empty() ? warnings : result.reason) + "\n";
  }
  return text;
}

std::string Tables::statistics_csv() const {
  std::string text = fmt::format("{},percentile,completed,diverged,failed,missing,{}\n",
                                 level_header(), fmt::join(survey_.columns, ","));
  for (std::size_t level = 0; level < levels_.size(); ++level) {
    for (std::size_t i = 0; i < percents.size(); ++i) {
      text += fmt::format("{},{},{}", plan_.intensity.levels[level], percents[i],
                          fmt::join(levels_[level].counts, ","));
      for (const auto& statistics : levels_[level].statistics) add_number(text, statistics[i]);
      text += '\n';
    }
  }
  return text;
}

// The greatest of each kind of demand; then the greatest displacement, and for each substructure
// its greatest force, by their sums over the runs.
std::vector<std::size_t> Tables::headline_columns() const {
  constexpr std::size_t most_headlines = 8;
  const std::vector<std::string>& names = survey_.columns;
  std::vector<std::size_t> chosen;
  for (std::size_t i = 0; i < names.size() && names[i].starts_with("max_"); ++i)
    chosen.push_back(i);
  Vector sums(names.size());
  for (const Result& result : results_) {
    for (std::size_t i = 0; i < result.peaks.size() && result.fate == Fate::completed; ++i)
      sums[i] += result.peaks[i];
  }
  const auto choose_greatest = [&](const std::string& start, const char* ending) {
    std::optional<std::size_t> best;
    for (std::size_t i = 0; i < names.size(); ++i) {
      const bool fits = names[i].starts_with(start) && names[i].ends_with(ending);
      if (fits && (!best || sums[i] > sums[*best])) best = i;
    }
    if (best && chosen.size() < most_headlines) chosen.push_back(*best);
    return best.has_value();
  };
  // With no drifts, a displacement tells more than an acceleration does.
  if (choose_greatest("", "_displacement_m") && chosen.size() == 2) std::swap(chosen[0], chosen[1]);
  for (const SubstructureEntry& entry : plan_.experiment.substructures)
    choose_greatest(entry.name + "_", "_force_N");
  if (chosen.empty()) chosen.push_back(0);
  return chosen;
}

std::vector<std::string> Tables::warnings() const {
  std::vector<std::string> warnings = plan_.warnings;
  const auto is_warned = [](const Result& result) {
    return result.fate == Fate::completed && !result.warnings.empty();
  };
  if (const auto first = std::ranges::find_if(results_, is_warned); first != results_.end()) {
    warnings.push_back(fmt::format("{} run(s) have remarks in peaks.csv, such as run {}: {}",
                                   std::ranges::count_if(results_, is_warned), first->run + 1,
                                   first->warnings.front()));
  }
  if (count(Fate::diverged) > 0) {
    warnings.push_back(fmt::format(
        "{} run(s) diverged, and count as collapses. Check with a smaller step that they are.",
        count(Fate::diverged)));
  }
  if (const std::size_t unknown = count(Fate::failed) + count(Fate::missing); unknown > 0) {
    warnings.push_back(fmt::format(
        "{} run(s) failed or are missing. They rank above the completed ones, so their levels' "
        "percentiles are upper bounds. The same command with this --out runs them again.",
        unknown));
  }
  return warnings;
}

std::vector<std::size_t> Tables::unlucky_runs(std::size_t most) const {
  std::vector<std::size_t> runs;
  for (const Fate fate : {Fate::failed, Fate::diverged}) {
    for (std::size_t run = 0; run < results_.size() && runs.size() < most; ++run) {
      if (results_[run].fate == fate) runs.push_back(run);
    }
  }
  return runs;
}

std::string Tables::json() const {
  const Intensity& intensity = plan_.intensity;
  const auto by_record_and_level = [&](const auto& value_of) {
    Json rows = Json::array();
    for (std::size_t run = 0; run < results_.size(); ++run)
      rows[plan_.earthquake_of(run)].push_back(value_of(results_[run]));
    return rows;
  };
  Json json = {{"format_version", suite_format_version},
               {"status", name_of(status())},
               {"title", plan_.title},
               {"experiment", plan_.experiment.file.string()},
               {"seam_version", version()},
               {"method", plan_.request.iterate ? "iterated" : "stepped"},
               {"integrator", plan_.experiment.analysis.integrator},
               {"step_s", plan_.experiment.analysis.step},
               {"warnings", warnings()},
               {"intensity",
                {{"measure", key_of(intensity.measure)},
                 {"label", scaling_.label()},
                 {"unit", intensity.measure == Measure::scale ? "" : "m/s2"},
                 {"levels", intensity.levels}}}};
  for (const Earthquake& earthquake : plan_.earthquakes)
    json["records"].push_back({{"name", earthquake.name}, {"pga_m_s2", earthquake.peak()}});
  for (const Fate fate : fates) json["counts"][name_of(fate)] = count(fate);
  json["statuses"] = by_record_and_level([](const Result& result) { return name_of(result.fate); });
  json["failures"] = Json::array();
  for (const std::size_t run : unlucky_runs(most_failures_listed)) {
    json["failures"].push_back({{"run", run + 1},
                                {"record", plan_.earthquakes[plan_.earthquake_of(run)].name},
                                {"level", plan_.level_of(run)},
                                {"status", name_of(results_[run].fate)},
                                {"reason", results_[run].reason}});
  }
  for (const std::size_t column : headline_columns()) {
    Json curve = {{"column", survey_.columns[column]},
                  {"peaks", by_record_and_level([&](const Result& result) -> double {
                     return result.fate == Fate::completed ? result.peaks[column] : NAN;
                   })}};
    for (const Level& level : levels_) {
      for (std::size_t i = 0; i < percents.size(); ++i)
        curve[fmt::format("p{}", percents[i])].push_back(level.statistics[column][i]);
    }
    json["curves"].push_back(std::move(curve));
  }
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string Tables::text() const {
  const std::size_t column = headline_columns().front();
  const bool has_unit = plan_.intensity.measure != Measure::scale;
  std::string text =
      fmt::format("{}: {}\n{} ground motion(s) at {} level(s) of {}{}\n\n{:>54}  {}\n", plan_.title,
                  name_of(status()), plan_.earthquakes.size(), levels_.size(), scaling_.label(),
                  has_unit ? ", in m/s2" : "", "", survey_.columns[column]);
  constexpr const char* row = "{:>10}{:>11}{:>11}{:>11}{:>11}{:>11}{:>11}{:>11}\n";
  text += fmt::format(row, "level", "completed", "diverged", "failed", "missing", "16%", "median",
                      "84%");
  for (std::size_t i = 0; i < levels_.size(); ++i) {
    const auto [completed, diverged, failed, missing] = levels_[i].counts;
    const auto [low, median, high] = levels_[i].statistics[column];
    text += fmt::format(row, shown(plan_.intensity.levels[i]), completed, diverged, failed, missing,
                        shown(low), shown(median), shown(high));
  }
  text += '\n';
  for (const std::size_t run : unlucky_runs(most_failures_shown)) {
    text += fmt::format("Run {}, {} at {:g}, {}. {}\n", run + 1,
                        plan_.earthquakes[plan_.earthquake_of(run)].name, plan_.level_of(run),
                        name_of(results_[run].fate), results_[run].reason);
  }
  for (const std::string& warning : warnings()) text += "Warning: " + warning + "\n";
  return text;
}

}  // namespace seam::suite
