#include "cli/command_line.hpp"

#include <cmath>

#include <CLI/CLI.hpp>

#include "core/error.hpp"
#include "core/names.hpp"
#include "core/version.hpp"

namespace seam {
namespace {

CLI::Option* declare(CLI::App& app, const Argument& argument, bool* flag) {
  return app.add_flag(argument.name, *flag, argument.help);
}

CLI::Option* declare(CLI::App& app, const Argument& argument, std::vector<std::string>* list) {
  return app.add_option(argument.name, *list, argument.help)
      ->allow_extra_args(!argument.name.starts_with("-"));
}

CLI::Option* declare(CLI::App& app, const Argument& argument, std::optional<double>* number) {
  const auto store = [&argument, number](double value) {
    if (!std::isfinite(value))
      throw CLI::ValidationError(argument.name, "expected a finite number");
    *number = value;
  };
  return app.add_option_function<double>(argument.name, store, argument.help);
}

CLI::Option* declare(CLI::App& app, const Argument& argument, std::optional<std::int64_t>* number) {
  return app.add_option(argument.name, *number, argument.help);
}

template <typename Text>
CLI::Option* declare(CLI::App& app, const Argument& argument, Text* text) {
  return app.add_option_function<std::string>(
      argument.name, [text](const std::string& value) { *text = value; }, argument.help);
}

/// CLI11 would only say that something was not expected.
void refuse_unknown_option(const Subcommand& command, const std::string& word) {
  const std::vector<std::string> known = names_of(command.arguments);
  const std::string name = word.substr(0, word.find('='));
  if (name.starts_with("--") && name != "--" && name != "--help" && !find_name(known, name)) {
    throw Error(ErrorKind::input, "seam {} has no option {}. {}", command.name, name,
                suggest_name(known, name));
  }
}

}  // namespace

int run_command_line(const std::vector<Subcommand>& commands, int argc, char** argv) {
  CLI::App program("Seam coordinates hybrid simulations of structures under earthquakes.", "seam");
  program.set_version_flag("--version", std::string("seam ") + version());
  program.require_subcommand(1);
  for (const Subcommand& command : commands) {
    CLI::App& app = *program.add_subcommand(command.name, command.summary);
    app.footer("Example:\n  " + command.example);
    for (const Argument& argument : command.arguments) {
      std::visit([&](auto* value) { return declare(app, argument, value); }, argument.value)
          ->type_name(argument.placeholder)
          ->required(!argument.name.starts_with("-"));
    }
  }
  if (argc == 1) {
    std::cerr << program.help();
    return 2;
  }
  const std::vector<std::string> names = names_of(commands);
  const std::optional<std::size_t> chosen = find_name(names, argv[1]);
  if (!chosen && argv[1][0] != '-') {
    throw Error(ErrorKind::input, "seam has no command '{}'. {}", argv[1],
                suggest_name(names, argv[1]));
  }
  for (int i = 2; chosen && i < argc; ++i) refuse_unknown_option(commands[*chosen], argv[i]);
  try {
    program.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return program.exit(error) == 0 ? 0 : 2;
  }
  return commands[*find_name(names, program.get_subcommands().front()->get_name())].run();
}

}  // namespace seam
