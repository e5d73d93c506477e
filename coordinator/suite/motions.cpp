#include "coordinator/suite/motions.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include "coordinator/suite/lists.hpp"
#include "core/error.hpp"
#include "core/interrupt.hpp"
#include "core/signals/ground_motion.hpp"

namespace seam::suite {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_samples = 250'000'000;
constexpr std::size_t most_faults_shown = 10;
constexpr double most_seed = 999'999'999;
/// Keeps the directions of one seed apart from each other, and from every other seed.
constexpr std::uint64_t seeds_a_direction = 1'000'000'000;

/// One component, not yet read: a file, or a table like an experiment's `[[ground_motion]]`.
struct Source {
  std::string name;
  fs::path file;
  std::optional<Field> table;
  std::optional<std::uint64_t> seed;

  Record read(const RecordOptions& options) const {
    return table ? read_ground_motion(*table, options, seed) : read_record(file, options);
  }
};

using Sources = std::vector<Source>;

Source source_of(const fs::path& file) { return {file.filename(), file}; }

Source source_of(const Field& table) {
  Source source{.name = "synthetic", .table = table};
  if (const auto record = table.find("record")) {
    source.file = record->path();
    source.name = source.file.filename();
  }
  if (const auto channel = table.find("channel")) {
    source.name += fmt::format(" channel {}", channel->integer(1, 100'000));
  }
  for (const char* key : {"synthetic", "noise"}) {
    if (const auto seed = table.find(key) ? table.at(key).find("seed") : std::nullopt) {
      source.name = fmt::format("seed {}", seed->number());
    }
  }
  return source;
}

std::size_t likeness(const fs::path& left, const fs::path& right) {
  const std::string& name = left.native();
  return std::ranges::mismatch(name, right.native()).in1 - name.begin();
}

/// Finds the motions, and reads none.
class Catalogue {
 public:
  explicit Catalogue(const Field& experiment)
      : experiment_(experiment),
        tables_(experiment.items("ground_motion")),
        directions_(std::max<std::size_t>(tables_.size(), 1)) {}

  const std::vector<Sources>& all() const { return all_; }

  /// Consecutive files are one motion's components.
  void add_files(const std::vector<fs::path>& files) {
    if (files.size() % directions_ != 0) {
      refuse_grouping(fmt::format("there are {} files", files.size()));
    }
    for (std::size_t first = 0; first < files.size(); first += directions_) {
      if (directions_ > 1 && first > 0 &&
          likeness(files[first], files[first - 1]) > likeness(files[first], files[first + 1]) &&
          likeness(files[first], files[first - 1]) >=
              likeness(files[first - 1], files[first - 2])) {
        refuse_grouping(fmt::format("{} would go with {}, and by its name belongs with {}",
                                    files[first].string(), files[first + 1].string(),
                                    files[first - 1].string()));
      }
      Sources sources;
      for (std::size_t i = 0; i < directions_; ++i) sources.push_back(source_of(files[first + i]));
      add(std::move(sources));
    }
  }

  /// The `records` of a suite file.
  void add_entries(const std::vector<Field>& entries) {
    std::vector<fs::path> files;
    for (const Field& entry : entries) {
      if (entry.is_text()) {
        for (fs::path& file : list_records(entry.text(), entry.file().parent_path()))
          files.push_back(std::move(file));
      } else {
        add_files(std::exchange(files, {}));
        add_components(entry);
      }
    }
    add_files(files);
  }

  void add_seeds(const std::vector<double>& seeds, const std::string& source) {
    const auto is_recorded = [](const Field& table) { return table.find("record").has_value(); };
    if (tables_.empty() || std::ranges::any_of(tables_, is_recorded)) {
      throw Error(ErrorKind::input,
                  "{} varies the experiment's synthetic motion, and {} has none. Give it a "
                  "[[ground_motion]] with synthetic = {{ pga = 3 }}.",
                  source, experiment_.file().string());
    }
    for (const double seed : seeds) {
      if (seed < 0.0 || seed > most_seed || seed != std::floor(seed)) {
        throw Error(ErrorKind::input, "{} has {}; expected whole numbers from 0 to {}.", source,
                    seed, most_seed);
      }
      Sources sources;
      for (const Field& table : tables_) {
        const std::uint64_t own =
            static_cast<std::uint64_t>(seed) + sources.size() * seeds_a_direction;
        sources.push_back({.name = fmt::format("seed {}", own), .table = table, .seed = own});
      }
      add(std::move(sources));
    }
  }

  void add_experiments_own() {
    if (tables_.empty()) {
      // A file that is no experiment at all is better told so.
      read_experiment(experiment_.file(), {.step = 1.0, .duration = 1.0});
      experiment_.fail("there is no ground motion. Give some with --record.");
    }
    Sources sources;
    for (const Field& table : tables_) sources.push_back(source_of(table));
    add(std::move(sources));
  }

 private:
  void add(Sources sources) {
    if (all_.size() == most_listed) {
      throw Error(ErrorKind::input, "There are over {} ground motions. Split the suite.",
                  most_listed);
    }
    all_.push_back(std::move(sources));
  }

  void add_components(const Field& entry) {
    Sources sources;
    for (const Field& component : entry.items()) {
      if (component.is_table()) component.allow_keys(ground_motion_keys());
      sources.push_back(component.is_table() ? source_of(component) : source_of(component.path()));
    }
    if (sources.size() != directions_) {
      entry.reject(
          fmt::format("{} component(s), one for each of the experiment's directions", directions_));
    }
    add(std::move(sources));
  }

  [[noreturn]] void refuse_grouping(const std::string& fault) const {
    throw Error(ErrorKind::input,
                "{} shakes in {} directions, so the records are taken {} at a time, but {}. Give "
                "only the components to use, or list them in a suite file as "
                "records = [[\"x.AT2\", \"y.AT2\"], ...].",
                experiment_.file().string(), directions_, directions_, fault);
  }

  Field experiment_;
  std::vector<Field> tables_;
  std::size_t directions_;
  std::vector<Sources> all_;
};

std::vector<Sources> find_sources(const SuiteRequest& request, const std::optional<Field>& file,
                                  const Field& experiment) {
  Catalogue catalogue(experiment);
  std::vector<fs::path> files;
  for (const std::string& text : request.overrides.records) {
    for (fs::path& record : list_records(text, {})) files.push_back(std::move(record));
  }
  catalogue.add_files(files);
  for (const std::string& text : request.seeds)
    catalogue.add_seeds(parse_list(text, "--seeds"), "--seeds");
  if (file && catalogue.all().empty()) {
    catalogue.add_entries(file->items("records"));
    for (const Field& item : file->items("seeds")) {
      const std::string source = item.place() + ": seeds";
      catalogue.add_seeds(item.is_text() ? parse_list(item.text(), source) : Vector{item.number()},
                          source);
    }
  }
  if (catalogue.all().empty()) catalogue.add_experiments_own();
  return catalogue.all();
}

std::string join_names(const Sources& sources, bool with_folders) {
  std::vector<std::string> names;
  for (const Source& source : sources) {
    const fs::path folder = source.file.parent_path().filename();
    names.push_back(with_folders ? (folder / source.name).string() : source.name);
  }
  return fmt::format("{}", fmt::join(names, " + "));
}

std::vector<std::string> name_each(const std::vector<Sources>& all) {
  std::map<std::string, int> uses;
  for (const Sources& sources : all) ++uses[join_names(sources, /*with_folders=*/false)];
  std::vector<std::string> names;
  std::set<std::pair<std::string, fs::path>> seen;
  for (const Sources& sources : all) {
    const std::string plain = join_names(sources, /*with_folders=*/false);
    names.push_back(join_names(sources, /*with_folders=*/uses[plain] > 1));
    std::error_code ignored;
    if (!seen.emplace(plain, fs::weakly_canonical(sources.front().file, ignored)).second) {
      throw Error(ErrorKind::input,
                  "{} is given twice, and would count twice in the statistics. Give it once.",
                  plain);
    }
  }
  return names;
}

RecordOptions read_record_options(RecordOptions options, const std::optional<Field>& file) {
  if (!file) return options;
  if (const auto units = file->find("record_units"); units && !options.units)
    options.units = units->text();
  if (const auto step = file->find("record_step"); step && !options.step)
    options.step = step->positive();
  if (const auto channel = file->find("channel"); channel && !options.channel)
    options.channel = channel->integer(1, 100'000);
  return options;
}

Earthquake read_earthquake(std::string name, const Sources& sources, const RecordOptions& options) {
  Earthquake earthquake{std::move(name)};
  try {
    for (const Source& source : sources) earthquake.components.push_back(source.read(options));
  } catch (const Error& error) {
    return {.name = earthquake.name, .fault = error.what()};
  }
  if (earthquake.peak() > 0.0) return earthquake;
  return {.name = earthquake.name, .fault = earthquake.name + " is zero throughout. Leave it out."};
}

/// One bad file must not cost a night's runs, so it only fails its own.
void tell_of_faults(const std::vector<Earthquake>& earthquakes) {
  std::vector<std::string> faults;
  for (const Earthquake& earthquake : earthquakes) {
    if (!earthquake.is_read()) faults.push_back(earthquake.fault);
  }
  if (faults.empty()) return;
  const std::string list = fmt::format(
      "{}", fmt::join(std::span(faults).first(std::min(faults.size(), most_faults_shown)), "\n  "));
  if (faults.size() == earthquakes.size())
    throw Error(ErrorKind::input, "No ground motion can be used, so nothing was run:\n  {}", list);
  spdlog::warn("{} of the {} ground motions cannot be used, so their runs fail:\n  {}",
               faults.size(), earthquakes.size(), list);
}

}  // namespace

double Earthquake::peak() const {
  double peak = is_read() ? 0.0 : NAN;
  for (const Record& component : components) peak = std::max(peak, component.peak());
  return peak;
}

double Earthquake::duration() const {
  double duration = 0.0;
  for (const Record& component : components) duration = std::max(duration, component.duration());
  return duration;
}

std::vector<Earthquake> read_earthquakes(const SuiteRequest& request,
                                         const std::optional<Field>& file,
                                         const Field& experiment) {
  const std::vector<Sources> all = find_sources(request, file, experiment);
  const std::vector<std::string> names = name_each(all);
  const RecordOptions options = read_record_options(request.overrides.record_options, file);
  std::vector<Earthquake> earthquakes;
  std::size_t samples = 0;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (interrupted()) throw Error(ErrorKind::interrupted, "The user stopped the suite.");
    earthquakes.push_back(read_earthquake(names[i], all[i], options));
    for (const Record& record : earthquakes.back().components)
      samples += record.acceleration.size();
    if (samples > most_samples) {
      throw Error(ErrorKind::input, "The records hold over {} samples in all. Split the suite.",
                  most_samples);
    }
  }
  tell_of_faults(earthquakes);
  return earthquakes;
}

}  // namespace seam::suite
