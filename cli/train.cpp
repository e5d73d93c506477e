#include <cmath>

#include <spdlog/spdlog.h>
#include <unistd.h>

#include "cli/commands.hpp"
#include "cli/data_arguments.hpp"
#include "core/error.hpp"
#include "core/files/append_file.hpp"
#include "core/files/cells.hpp"
#include "core/interrupt.hpp"
#include "surrogate/training.hpp"

namespace seam {
namespace {

struct TrainArguments {
  DataArguments data;
  std::filesystem::path out;
  std::optional<std::string> family;
  std::optional<std::string> recipe;
  std::optional<std::int64_t> seed;
  bool rate_independent = false;
  bool allow_active = false;
  std::optional<std::int64_t> window;
  std::vector<std::string> layers;
};

/// Training takes a while, so a file that cannot be written is found out first.
void check_destination(const std::filesystem::path& file) {
  if (file.empty())
    throw Error(ErrorKind::input, "Name the model to write, as in --out damper.model.");
  std::error_code ignored;
  if (std::filesystem::exists(std::filesystem::symlink_status(file, ignored))) {
    throw Error(ErrorKind::input, "{} exists already. Remove it, or give another --out.",
                file.string());
  }
  const std::filesystem::path folder = std::filesystem::absolute(file).parent_path();
  if (!std::filesystem::is_directory(folder, ignored) || access(folder.c_str(), W_OK) != 0) {
    throw Error(ErrorKind::input, "{} is not a folder that can be written. Give another --out.",
                folder.string());
  }
}

void report(const Training& training, const std::filesystem::path& file) {
  constexpr double poor_error = 0.25;
  fmt::print("{}", describe_model(training.model));
  if (training.tried.size() > 1) {
    fmt::print("{:<12}by validation:", "chosen");
    for (const auto& [family, error] : training.tried)
      fmt::print(" {} {:.3g}%", name_of(family), 100.0 * error);
    fmt::print("\n");
  }
  fmt::print("{:<12}{}\n", "written to", file.string());
  if (!training.model.layout.base_motion && !training.model.rigid_mass.empty()) {
    spdlog::warn(
        "M acts on the deformation's acceleration, as an inerter does. The ground does not shake "
        "it, so if it is the specimen's own mass, that load is missing from a run.");
  }
  for (const ErrorMeasures& errors : training.model.validation) {
    if (errors.relative_rmse < poor_error) continue;
    spdlog::warn(
        "The model misses {:.0f}% of the output. Check that the columns are the right ones, and "
        "that no input is left out.",
        100.0 * errors.relative_rmse);
  }
}

TrainingOptions options_of(const TrainArguments& arguments) {
  TrainingOptions options{
      choice_of("--recipe", arguments.recipe.value_or("default"), {"default", "paper"}) == 1,
      static_cast<std::uint64_t>(arguments.seed.value_or(1))};
  const auto size = [](std::string_view option, const std::string& text) {
    const double value = parse_number(text).value_or(0.0);
    if (value >= 1.0 && value <= 1e9 && value == std::floor(value))
      return static_cast<std::size_t>(value);
    throw Error(ErrorKind::input, "{} has '{}'; expected a whole number above 0.", option, text);
  };
  options.allow_active = arguments.allow_active;
  if (arguments.window) options.window = size("--window", std::to_string(*arguments.window));
  for (const std::string& units : split_at_commas(arguments.layers))
    options.layers.push_back(size("--layers", units));
  return options;
}

std::optional<Family> family_of(const TrainArguments& arguments) {
  const bool sizes_lstm = arguments.window || !arguments.layers.empty();
  if (!arguments.family) return sizes_lstm ? std::optional(Family::lstm) : std::nullopt;
  const auto family = static_cast<Family>(choice_of("--model", *arguments.family, family_names));
  if (sizes_lstm && family != Family::lstm)
    throw Error(ErrorKind::input, "--window and --layers are for --model lstm. Leave them out.");
  return family;
}

int run_train(const TrainArguments& arguments) {
  check_destination(arguments.out);
  const std::optional<Family> family = family_of(arguments);
  const TrainingOptions options = options_of(arguments);
  std::vector<Recording> recordings = arguments.data.read(nullptr, arguments.rate_independent);
  catch_interrupts();
  spdlog::info("Training {}.", summarise(recordings.front().layout));
  const Training training = train(std::move(recordings), family, options);
  AppendFile(arguments.out).append(encode_model(training.model));
  report(training, arguments.out);
  if (interrupted()) {
    throw Error(ErrorKind::interrupted, "Interrupted. {} holds the best model so far.",
                arguments.out.string());
  }
  return 0;
}

}  // namespace

Subcommand train_command() {
  auto arguments = std::make_shared<TrainArguments>();
  Subcommand command{"train", "Trains a surrogate on a specimen's tests",
                     "seam train sine.csv random.csv --out damper.model",
                     arguments->data.arguments(), [arguments] { return run_train(*arguments); }};
  command.add({
      {"--out", &arguments->out, "The model to write", "MODEL"},
      {"--model", &arguments->family, "lssvm or lstm; by default, whichever validates better",
       "FAMILY"},
      {"--recipe", &arguments->recipe, "paper, for the published method in place of Seam's",
       "NAME"},
      {"--rate-independent", &arguments->rate_independent,
       "Ignore time, as for a slow test of steel"},
      {"--allow-active", &arguments->allow_active,
       "Accept a specimen that gives out energy or has a negative stiffness"},
      {"--window", &arguments->window, "How many samples an LSTM takes at each step", "N"},
      {"--layers", &arguments->layers, "The units in each layer of an LSTM", "N,N"},
      {"--seed", &arguments->seed, "The same seed gives the same model; 1 by default", "N"},
  });
  return command;
}

}  // namespace seam
