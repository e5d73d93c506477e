#include "substructure_server/hardware/operator_desk.hpp"

#include <sstream>

#include <spdlog/spdlog.h>

#include "core/error.hpp"
#include "core/names.hpp"
#include "core/typed_lines.hpp"

namespace seam::lab {
namespace {

constexpr const char* help = R"(The operator's commands:
  arm       lets the next run move the rig
  hold      stops the rig where it is; so does stop
  release   goes on after a hold or a trip
  end       fails the run; the rig holds
  zero      returns slowly to where the rig was first armed
  unload    moves slowly to zero force
  limit ACTUATOR stroke|force LEAST MOST
  limit ACTUATOR increment|velocity|tracking MOST     in m, N and s
  status)";

std::string status_text(const Laboratory::Status& status) {
  using State = Laboratory::State;
  std::string text =
      fmt::format("The rig is {} {}",
                  status.state == State::holding ? "holding. " + status.reason
                  : status.state == State::armed ? "armed."
                                                 : "disarmed.",
                  !status.has_run   ? "No run has it."
                  : status.step < 0 ? "A run waits for it."
                                    : fmt::format("A run has it, at command {}.", status.step));
  if (!status.notice.empty()) text += " " + status.notice;
  for (std::size_t i = 0; i < status.channels.actuators.size(); ++i) {
    const Actuator& actuator = status.channels.actuators[i];
    text += "\n  " + actuator.name;
    if (!status.reading.force.empty()) {
      text +=
          fmt::format(" is at {:.6g} {}, {:.6g} {}", status.reading.displacement[i],
                      actuator.displacement_unit(), status.reading.force[i], actuator.force_unit());
    }
    text += ". " + describe_limits(actuator);
  }
  return text;
}

std::size_t read_choice(std::istream& words, const std::vector<std::string>& names) {
  std::string word;
  words >> word;
  const std::optional<std::size_t> index = find_name(names, word);
  if (!index) throw Error(ErrorKind::input, "'{}' is unknown. {}", word, suggest_name(names, word));
  return *index;
}

/// A node file in millimetres invites a limit in millimetres, which would be no limit at all.
void check_widening(double present, double wanted) {
  if (wanted <= 10.0 * present * (1.0 + 1e-9)) return;
  throw Error(ErrorKind::input,
              "{:g} is over ten times the present limit of {:g}, which stands. Give it in m, N, "
              "rad and s; if you did, widen it in steps.",
              wanted, present);
}

template <typename Action>
void report_failure_of(Action action) {
  try {
    action();
  } catch (const std::exception& error) {
    spdlog::error("{}", error.what());
  }
}

}  // namespace

OperatorDesk::OperatorDesk(std::shared_ptr<Laboratory> laboratory, bool has_console)
    : laboratory_(std::move(laboratory)) {
  laboratory_->set_attended(true);
  spdlog::info("The rig is disarmed. Type arm to let a run move it, or help.");
  reader_ = read_typed_lines(
      [this](const std::string& line) { report_failure_of([&] { obey(line, "The terminal"); }); },
      [this, has_console] { laboratory_->set_attended(has_console); });
}

void OperatorDesk::obey(const std::string& line, const std::string& who) {
  enum Word { arm, hold, stop, release, end, zero, unload, limit, status, ask_help };
  std::istringstream words(line);
  if ((words >> std::ws).eof()) return;
  const auto word =
      static_cast<Word>(read_choice(words, {"arm", "hold", "stop", "release", "end", "zero",
                                            "unload", "limit", "status", "help"}));
  if (word < status) laboratory_->note_request(who, line);
  if (is_retreating_ && word != hold && word != stop && word != end && word < status) {
    throw Error(ErrorKind::input, "The rig is still on its way. Wait, or type hold.");
  }
  switch (word) {
    case arm:
      laboratory_->arm();
      break;
    case hold:
    case stop:  // The coordinator's word, which someone in a hurry may type here.
      laboratory_->hold();
      break;
    case release:
      laboratory_->release();
      break;
    case end:
      laboratory_->end();
      break;
    case zero:
      return start_retreat(&Laboratory::return_to_zero);
    case unload:
      return start_retreat(&Laboratory::unload);
    case limit:
      change_limit(words);
      break;
    case status:
      break;
    case ask_help:
      return spdlog::info("{}", help);
  }
  spdlog::info("{}", status_text(laboratory_->status()));
}

void OperatorDesk::change_limit(std::istream& words) {
  const std::vector<Actuator> actuators = laboratory_->status().channels.actuators;
  const std::size_t actuator = read_choice(words, names_of(actuators));
  Limits limits = actuators[actuator].limits;
  const std::size_t kind =
      read_choice(words, {"stroke", "force", "increment", "velocity", "tracking"});
  Range range{0.0, 0.0};
  if (kind < 2) words >> range.least;
  if (!(words >> range.most) || !(words >> std::ws).eof() || range.least >= range.most) {
    throw Error(ErrorKind::input, "Expected {}, in SI units.",
                kind < 2 ? "the least and the most" : "one number above 0");
  }
  if (kind < 2) {
    Range& limit = kind == 0 ? limits.stroke : limits.force;
    check_widening(std::max(-limit.least, limit.most), std::max(-range.least, range.most));
    limit = range;
  } else {
    double& limit = kind == 2 ? limits.increment : kind == 3 ? limits.velocity : limits.tracking;
    check_widening(limit, range.most);
    limit = range.most;
  }
  laboratory_->change_limits(actuator, limits);
}

void OperatorDesk::start_retreat(void (Laboratory::*retreat)(std::optional<std::uint64_t>)) {
  const std::lock_guard lock(retreat_mutex_);
  is_retreating_ = true;
  retreat_ = std::jthread([this, retreat, holds = laboratory_->holds()] {
    report_failure_of([&] {
      ((*laboratory_).*retreat)(holds);
      is_retreating_ = false;
      spdlog::info("It has arrived. {}", status_text(laboratory_->status()));
    });
    is_retreating_ = false;
  });
}

}  // namespace seam::lab
