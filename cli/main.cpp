#include <csignal>

#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include "cli/commands.hpp"
#include "core/error.hpp"

int main(int argc, char** argv) {
  // A closed pipe or a file past its size limit must be an error to report, not a silent death.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  spdlog::set_default_logger(spdlog::stderr_color_mt("seam"));
  // A run's log file takes more than the terminal does.
  spdlog::set_level(spdlog::level::debug);
  spdlog::default_logger()->sinks().front()->set_level(spdlog::level::info);
  spdlog::flush_on(spdlog::level::debug);
  spdlog::set_pattern("%^%l%$: %v");
  try {
    const std::vector<seam::Subcommand> commands = {
        seam::run_command(),     seam::check_command(),    seam::serve_command(),
        seam::iterate_command(), seam::resume_command(),   seam::drive_command(),
        seam::train_command(),   seam::evaluate_command(), seam::simulate_command(),
        seam::inspect_command()};
    return seam::run_command_line(commands, argc, argv);
  } catch (const seam::Error& error) {
    spdlog::error("{}", error.what());
    return error.kind() == seam::ErrorKind::input ? 2 : 1;
  } catch (const std::exception& error) {
    spdlog::error("{}", error.what());
    return 1;
  }
}
