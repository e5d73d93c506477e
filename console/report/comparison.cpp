#include "console/report/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <set>
#include <sstream>
#include <unordered_map>

#include "console/report/comparison_curves.hpp"
#include "console/report/wording.hpp"
#include "core/dof.hpp"
#include "core/error.hpp"
#include "core/files/cells.hpp"
#include "core/files/table.hpp"
#include "core/names.hpp"

namespace seam::report {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;
using Link = std::pair<std::size_t, std::size_t>;  // A column of the result, and the reference's.

/// Where the DOF stands in a header such as "roof_ux_velocity_m_s"; 0 if it has none.
std::size_t place_of_dof(std::string_view header) {
  for (std::size_t end = header.size(); end-- > 3;) {
    if (header[end] != '_' || header[end - 3] != '_') continue;
    if (std::ranges::count(dof_names, header.substr(end - 2, 2)) > 0) return end - 2;
  }
  return 0;
}

/// Finding a unit is slow, and thousands of a run's columns end alike.
std::vector<Column> columns_of_run(const std::vector<std::string>& headers) {
  std::unordered_map<std::string_view, Column> by_ending;
  std::vector<Column> columns;
  columns.reserve(headers.size());
  for (const std::string_view header : headers) {
    const std::size_t dof = place_of_dof(header);
    const auto [known, is_new] = by_ending.try_emplace(header.substr(dof));
    if (is_new) known->second = column_named(known->first);
    Column& column = columns.emplace_back(known->second);
    column.header = header;
    column.name.insert(0, header.substr(0, dof));
  }
  return columns;
}

/// A run or a table. A run's columns hold no values.
class Source {
 public:
  explicit Source(Comparison::Side& side) : name_(side.path) {
    if (!fs::is_directory(side.path)) {
      table_ = read_table(side.path);
    } else {
      const RunFiles& run = side.run.emplace(side.path);
      const fs::path response = run.folder / "response.csv";
      const fs::path file = fs::exists(response) ? response : run.folder / "static.csv";
      if (!fs::exists(file)) {
        throw Error(ErrorKind::input, "{} has no response to compare. {}", name_,
                    run.shortfall().value_or("Its response.csv is missing."));
      }
      table_.file = file;
      table_.columns = columns_of_run(own_.emplace(file).headers());
    }
    time_ = table_.time();
    for (const Column& column : table_.columns) {
      const bool counts = column.header == "stage" || column.header == "step";
      if (&column != time_ && !counts) quantities_.push_back(place_of(column));
    }
  }

  const std::string& name() const { return name_; }
  std::string file() const { return table_.file; }
  bool is_run() const { return own_.has_value(); }
  bool has_time() const { return time_ != nullptr; }
  /// The columns that say what, and not when.
  const std::vector<std::size_t>& quantities() const { return quantities_; }
  const Column& operator[](std::size_t place) const { return table_.columns[place]; }
  std::size_t find(std::string_view name) const { return place_of(table_.at(name)); }
  const Words& left_out() const { return table_.left_out; }

  std::string listed() const {
    Words headers;
    for (const std::size_t place : quantities_) headers.push_back(table_.columns[place].header);
    return list_names(headers);
  }

  /// Turns these columns of a table and the time into SI. Once, before they are read.
  void convert(std::set<std::size_t> places) {
    if (has_time()) places.insert(place_of(*time_));
    for (const std::size_t place : places) {
      Column& column = table_.columns[place];
      if (column.unit) column.values = table_.in_si(column, column.unit->dimension);
    }
  }

  /// The instants, which are times or else the rows' numbers, and then the columns at `places`.
  Signals signals(const std::vector<std::size_t>& places, bool by_time) const {
    std::vector<std::size_t> read = places;
    std::ranges::sort(read);
    read.erase(std::unique(read.begin(), read.end()), read.end());
    Signals signals;
    for (const std::size_t place : places)
      signals.columns.push_back(1 + std::ranges::lower_bound(read, place) - read.begin());
    read.insert(read.begin(), by_time ? place_of(*time_) : 0);
    signals.next = own_ ? own_->batches(read) : batches_of(table_, read);
    if (!by_time) signals.next = numbered(std::move(signals.next));
    return signals;
  }

 private:
  std::size_t place_of(const Column& column) const { return &column - table_.columns.data(); }

  std::string name_;
  Table table_;
  std::optional<ResultTable> own_;
  const Column* time_ = nullptr;
  std::vector<std::size_t> quantities_;
};

std::optional<Dimension> dimension_of(const Column& column) {
  return column.unit ? std::optional(column.unit->dimension) : std::nullopt;
}

std::string unit_of(const Column& column) {
  return column.unit ? si_unit(column.unit->dimension) : "";
}

/// The words of a column's name, and then its SI unit.
Words key_of(const Column& column) {
  std::istringstream stream(spaced(lower_case(column.name)));
  Words words(std::istream_iterator<std::string>(stream), {});
  words.push_back("(" + unit_of(column) + ")");
  return words;
}

bool abridges(const Words& few, const Words& many) {
  auto next = few.begin();
  for (const std::string& word : many) next += next != few.end() && *next == word ? 1 : 0;
  return few.size() > 1 && next == few.end();
}

/// Finds the column of a source that a column of the other one names.
class Partners {
 public:
  explicit Partners(const Source& source) : source_(source) {
    for (const std::size_t place : source.quantities())
      by_header_.emplace(source[place].header, place);
  }

  /// Nothing unless just one fits.
  std::optional<std::size_t> of(const Column& column, bool may_be_abridged) {
    std::vector<std::size_t> fitting = all_under(by_header_, column.header);
    // A row of units may tell two equal headers apart.
    std::erase_if(fitting, [&](std::size_t place) {
      return dimension_of(source_[place]) != dimension_of(column);
    });
    if (fitting.empty()) fitting = by_words(key_of(column), may_be_abridged);
    return fitting.size() == 1 ? std::optional(fitting[0]) : std::nullopt;
  }

 private:
  template <typename Map>
  static std::vector<std::size_t> all_under(const Map& map, const typename Map::key_type& key) {
    std::vector<std::size_t> places;
    for (auto [same, end] = map.equal_range(key); same != end; ++same)
      places.push_back(same->second);
    return places;
  }

  std::vector<std::size_t> by_words(const Words& key, bool may_be_abridged) {
    if (by_key_.empty()) {
      for (const std::size_t place : source_.quantities())
        by_key_.emplace(key_of(source_[place]), place);
    }
    std::vector<std::size_t> fitting = all_under(by_key_, key);
    if (!fitting.empty() || !may_be_abridged) return fitting;
    for (const auto& [longer, place] : by_key_) {
      if (abridges(key, longer)) fitting.push_back(place);
    }
    return fitting;
  }

  const Source& source_;
  std::unordered_multimap<std::string_view, std::size_t> by_header_;
  std::multimap<Words, std::size_t> by_key_;  // Made when first needed, which two runs seldom do.
};

std::vector<Link> partners(const Source& one, const Source& other) {
  Partners in_other(other);
  std::vector<Link> links;
  for (const std::size_t place : one.quantities()) {
    if (const auto partner = in_other.of(one[place], !one.is_run()))
      links.emplace_back(place, *partner);
  }
  return links;
}

std::vector<Link> links_by_name(const Source& result, const Source& reference) {
  std::map<std::size_t, std::size_t> links;
  for (const Link& link : partners(result, reference)) links.insert(link);
  for (const auto& [own, other] : partners(reference, result)) links.emplace(other, own);
  if (!links.empty()) return {links.begin(), links.end()};
  throw Error(ErrorKind::input,
              "The two have no column in common, by name and unit. {} has: {}. {} has: {}. Pair "
              "them with --columns COLUMN=REFERENCE_COLUMN, and give each header its unit.",
              result.name(), result.listed(), reference.name(), reference.listed());
}

Link chosen_link(const Source& result, const Source& reference, std::string_view choice) {
  const std::size_t equals = choice.find('=');
  const std::size_t own = result.find(trim(choice.substr(0, equals)));
  if (equals == choice.npos) {
    for (const Link& link : links_by_name(result, reference)) {
      if (link.first == own) return link;
    }
  }
  const std::size_t other = reference.find(trim(choice.substr(equals + 1)));
  if (unit_of(result[own]) == unit_of(reference[other])) return {own, other};
  throw Error(ErrorKind::input,
              "{} and {} are not in units of one quantity. Write each column's unit in its header.",
              excerpt(result[own].header), excerpt(reference[other].header));
}

/// Some of a side's instants.
struct Extent {
  std::size_t rows = 0;
  double first = 0.0;
  double last = 0.0;
};

/// Those from `least` to `most`.
Extent extent_of(const Source& source, bool by_time, double least = -HUGE_VAL,
                 double most = HUGE_VAL) {
  Extent extent;
  for_each_batch(source.signals({}, by_time).next, [&](const Batch& batch) {
    for (const double time : batch.columns[0]) {
      if (time < least || time > most) continue;
      if (extent.rows++ == 0) extent.first = extent.last = time;
      if (time < extent.last) {
        throw Error(ErrorKind::input,
                    "{}: time goes back from {:g} to {:g} s. Keep one test a file.", source.name(),
                    extent.last, time);
      }
      extent.last = time;
    }
  });
  return extent;
}

Extent whole_extent(const Source& source) {
  const Extent extent = extent_of(source, source.has_time());
  if (extent.rows == 0) throw Error(ErrorKind::input, "{} has no rows to compare.", source.file());
  return extent;
}

/// The times of one side within those of the other, give or take their rounding.
Extent within(const Source& source, const Extent& whole, const Extent& other) {
  const double slack = 1e-9 * std::max(std::abs(other.first), std::abs(other.last));
  const double least = other.first - slack;
  const double most = other.last + slack;
  return whole.first >= least && whole.last <= most ? whole : extent_of(source, true, least, most);
}

/// Returns whether they are the result's, and not the reference's.
bool choose_times(const Source& result, const Source& reference, Comparison& comparison) {
  const Extent all_own = whole_extent(result);
  const Extent all_other = whole_extent(reference);
  const Extent own = within(result, all_own, all_other);
  const Extent other = within(reference, all_other, all_own);
  const std::string spans =
      fmt::format("{} is from {:g} to {:g} s, and {} from {:g} to {:g} s.", result.name(),
                  all_own.first, all_own.last, reference.name(), all_other.first, all_other.last);
  const Extent& times = own.rows < other.rows ? own : other;
  if (times.rows < 2) throw Error(ErrorKind::input, "The two have no time in common: {}", spans);
  comparison.samples = times.rows;
  comparison.from = times.first;
  comparison.to = times.last;
  const double longest = std::max(all_own.last - all_own.first, all_other.last - all_other.first);
  if (times.last - times.first < 0.995 * longest)
    comparison.warnings.push_back("Only the time that both cover is compared: " + spans);
  return &times == &own;
}

void choose_rows(const Source& result, const Source& reference, Comparison& comparison) {
  const std::size_t rows = whole_extent(result).rows;
  const std::size_t reference_rows = whole_extent(reference).rows;
  const std::string& timeless = (result.has_time() ? reference : result).name();
  if (rows != reference_rows) {
    throw Error(ErrorKind::input,
                "{} has no column of time, so rows are compared; but {} has {} rows and {} has {}.",
                timeless, result.name(), rows, reference.name(), reference_rows);
  }
  if (result.has_time() || reference.has_time())
    comparison.warnings.push_back(timeless + " has no column of time, so rows are compared.");
  comparison.samples = rows;
  comparison.from = 1.0;
  comparison.to = static_cast<double>(rows);
}

void measure(const Source& result, const Source& reference, const std::vector<Link>& links,
             Comparison& comparison) {
  bool result_leads = false;
  if (comparison.has_time) {
    result_leads = choose_times(result, reference, comparison);
  } else {
    choose_rows(result, reference, comparison);
  }
  measure_and_draw(comparison, [&](const std::vector<std::size_t>& pairs, const UseSamples& use) {
    std::vector<std::size_t> own;
    std::vector<std::size_t> other;
    for (const std::size_t pair : pairs) {
      own.push_back(links[pair].first);
      other.push_back(links[pair].second);
    }
    sample_together(result.signals(own, comparison.has_time),
                    reference.signals(other, comparison.has_time),
                    {comparison.from, comparison.to, result_leads}, use);
  });
}

/// Of a table, whose maker expects all of it to count.
void note_unpaired(const Source& table, const std::set<std::size_t>& paired,
                   Comparison& comparison) {
  Words unitless;
  for (const std::size_t place : table.quantities()) {
    if (paired.contains(place)) continue;
    comparison.unpaired.push_back(table[place].header);
    if (!table[place].unit) unitless.push_back(table[place].header);
  }
  if (!unitless.empty()) {
    comparison.warnings.push_back(
        fmt::format("{}: not compared, for want of a unit that Seam knows: {}. Write a header as "
                    "'Force (kN)'.",
                    table.name(), list_names(unitless)));
  }
  if (!table.left_out().empty()) {
    comparison.warnings.push_back(fmt::format("{}: not compared, for want of numbers: {}.",
                                              table.name(), list_names(table.left_out())));
  }
}

bool is_ground_motion(const Comparison::Pair& pair) {
  return pair.column.starts_with("ground_motion_");
}

void warn_of_runs(Comparison& comparison) {
  for (const Comparison::Side* side : {&comparison.result, &comparison.reference}) {
    if (!side->run) continue;
    Words doubts = side->run->doubts();
    if (const auto shortfall = side->run->shortfall()) doubts.insert(doubts.begin(), *shortfall);
    for (const std::string& doubt : doubts)
      comparison.warnings.push_back(side->path.string() + ": " + doubt);
  }
  for (const Comparison::Pair& pair : comparison.pairs) {
    if (!is_ground_motion(pair) || pair.errors.relative_rmse < 0.01) continue;
    comparison.warnings.push_back(
        fmt::format("The ground motions differ: {} by {} (relative RMSE).", pair.column,
                    percent(pair.errors.relative_rmse)));
  }
}

}  // namespace

Comparison compare(const fs::path& result_path, const fs::path& reference_path,
                   const std::vector<std::string>& chosen) {
  Comparison comparison{{result_path}, {reference_path}};
  Source result(comparison.result);
  Source reference(comparison.reference);
  std::vector<Link> links = chosen.empty() ? links_by_name(result, reference) : std::vector<Link>();
  for (const std::string& choice : chosen) {
    links.push_back(chosen_link(result, reference, choice));
    if (std::ranges::count(links, links.back().first, &Link::first) == 1) continue;
    throw Error(ErrorKind::input, "--columns has {} twice. Compare it with one column at a time.",
                excerpt(result[links.back().first].header));
  }

  for (const auto& [source, end] :
       {std::pair(&result, &Link::first), {&reference, &Link::second}}) {
    if (source->is_run()) continue;
    std::set<std::size_t> places;
    for (const Link& link : links) places.insert(link.*end);
    source->convert(places);
    if (chosen.empty()) note_unpaired(*source, places, comparison);
  }
  comparison.has_time = result.has_time() && reference.has_time();
  for (const auto& [own, other] : links)
    comparison.pairs.push_back({result[own].header, reference[other].header, unit_of(result[own])});
  measure(result, reference, links, comparison);
  if (chosen.empty() && std::ranges::all_of(comparison.pairs, is_ground_motion)) {
    comparison.warnings.emplace_back(
        "The two share only the ground motion, so no response was compared. Pair columns of "
        "different names with --columns COLUMN=REFERENCE_COLUMN.");
  }
  warn_of_runs(comparison);
  return comparison;
}

}  // namespace seam::report
