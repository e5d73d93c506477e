#include "console/report/suite_report.hpp"

#include "console/report/wording.hpp"
#include "core/files/json_file.hpp"

namespace seam::report {
namespace {

using Json = nlohmann::json;

constexpr std::size_t most_records_drawn = 200;

std::string heading(std::string_view name, std::string_view unit) {
  return unit.empty() ? std::string(name) : fmt::format("{} ({})", name, unit_for_people(unit));
}

class SuiteReport {
 public:
  explicit SuiteReport(const Json& suite)
      : suite_(suite),
        intensity_{.label = suite.at("intensity").at("label"),
                   .unit = suite.at("intensity").at("unit"),
                   .span = {0.0, 0.0}},
        levels_(numbers_in(suite.at("intensity").at("levels"))),
        page_("Suite", suite.at("title"),
              fmt::format("{} record(s) at {} level(s)", grouped(suite.at("records").size()),
                          grouped(levels_.size()))) {}

  Page write() && {
    add_doubts();
    add_what_was_run();
    if (!suite_.at("curves").empty()) add_curves();
    add_failures();
    page_.section("Records");
    std::vector<Row> rows;
    for (const Json& record : suite_.at("records"))
      rows.push_back({record.at("name"), number(number_in(record.at("pga_m_s2")))});
    page_.table({"Record", ">Peak, unscaled (m/s²)"}, rows);
    return std::move(page_);
  }

 private:
  std::uint64_t count(const char* status) const { return suite_.at("counts").at(status); }

  void add_doubts() {
    if (count("missing") > 0) {
      page_.alarm(fmt::format("{} run(s) are missing. The same command goes on with them.",
                              grouped(count("missing"))));
    }
    if (count("failed") > 0)
      page_.alarm(fmt::format("{} run(s) failed; see below.", grouped(count("failed"))));
    for (const Json& warning : suite_.at("warnings")) page_.caution(warning);
    page_.reassure("Every run completed, with no warnings");
  }

  void add_what_was_run() {
    page_.section("What was run");
    page_.facts({{"Experiment", suite_.at("experiment")},
                 {"Method",
                  fmt::format("{}, by {} in steps of {}", suite_.value("method", ""),
                              suite_.value("integrator", ""), with_unit(suite_.at("step_s"), "s"))},
                 {"Intensity measure", heading(intensity_.label, intensity_.unit)},
                 {"Runs completed", grouped(count("completed"))},
                 {"Seam", suite_.at("seam_version")}});
  }

  /// One value a level.
  std::vector<double> by_level(const Json& list) const {
    std::vector<double> values = numbers_in(list);
    values.resize(levels_.size(), number_in(nullptr));
    return values;
  }

  void add_curves() {
    const Json& records = suite_.at("records");
    page_.section("Peaks against intensity");
    page_.note(fmt::format(
        "The grey lines are {}. The percentiles are those of all records at each level; one that "
        "falls among runs that did not complete is left out.",
        records.size() > most_records_drawn
            ? fmt::format("the first {} records", most_records_drawn)
            : "the records"));
    for (const Json& curve : suite_.at("curves")) {
      const Quantity quantity(curve.at("column").get<std::string>());
      Plot plot{capitalised(quantity.name),
                {.label = "Peak", .unit = quantity.unit, .span = {0.0, 0.0}},
                intensity_,
                Shape::square};
      plot.add("median", by_level(curve.at("p50")), levels_, Style::marked);
      plot.add("16%", by_level(curve.at("p16")), levels_, Style::dashed);
      plot.add("84%", by_level(curve.at("p84")), levels_, Style::dashed);
      for (std::size_t i = 0; i < std::min(records.size(), most_records_drawn); ++i)
        plot.add(records[i].at("name"), by_level(curve.at("peaks").at(i)), levels_, Style::faint);
      page_.plot(std::move(plot));
    }
    add_percentiles(suite_.at("curves").front());
  }

  void add_percentiles(const Json& curve) {
    const Quantity quantity(curve.at("column").get<std::string>());
    page_.section("Percentiles of " + heading(quantity.name, quantity.unit));
    std::vector<Row> rows;
    for (const double level : levels_) rows.push_back({number(level)});
    for (const char* key : {"p16", "p50", "p84"}) {
      const std::vector<double> values = by_level(curve.at(key));
      for (std::size_t i = 0; i < rows.size(); ++i) rows[i].push_back(number(values[i]));
    }
    page_.table({">" + heading(intensity_.label, intensity_.unit), ">16%", ">Median", ">84%"},
                rows);
  }

  void add_failures() {
    std::vector<Row> rows;
    for (const Json& run : suite_.at("failures")) {
      rows.push_back({run.at("record"), number(number_in(run.at("level"))), run.at("status"),
                      run.at("reason")});
    }
    if (!rows.empty()) page_.section("Runs that did not complete");
    page_.table({"Record", ">Level", "Status", "Reason"}, rows);
  }

  const Json& suite_;
  Axis intensity_;
  std::vector<double> levels_;
  Page page_;
};

}  // namespace

Page suite_page(const std::filesystem::path& file) {
  return use_json_file(file, /*format_version=*/1,
                       [](const Json& suite) { return SuiteReport(suite).write(); });
}

}  // namespace seam::report
