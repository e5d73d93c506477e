#include "numerical_client/opensees/interpreter.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <sstream>

#include "numerical_client/programs.hpp"

namespace seam::opensees {
namespace {

constexpr std::size_t reply_header = 2 * sizeof(std::int32_t);
constexpr int scratch_routine = 0;

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

/// Every match in PATH, since the first Python there is seldom the one that has OpenSees.
std::vector<std::filesystem::path> programs_for(const NodeFile& file) {
  if (file.program.has_parent_path()) return {file.program};
  return programs_in_path(file.program);
}

Interpreter::Note read_note(const std::string& line) {
  const std::vector<std::string> words = split(line, '\t');
  Interpreter::Note note{{words.at(0)}, words.at(1) != "0"};
  for (std::size_t i = 2; i < words.size(); ++i) note.call.words.push_back(word_of(words[i]));
  return note;
}

std::string indented(const std::string& text) {
  std::string result;
  for (const std::string& line : split(text, '\n')) {
    if (line.find_first_not_of(" \t\r") != std::string::npos) result += "\n  " + line;
  }
  return result;
}

}  // namespace

Interpreter::Interpreter(const NodeFile& file) : file_(file) {
  launch();
  forget_printed();
  send(Action::load);
  expect(Reply::done);
  for (const std::string& line : split(message_, '\n')) notes_.push_back(read_note(line));
  blame_ = ErrorKind::numerical;
}

void Interpreter::launch() {
  std::string tried;
  for (const std::filesystem::path& program : programs_for(file_)) {
    process_ = std::make_unique<WorkerProcess>(program, file_.language, file_.script);
    deadline_ = WorkerProcess::Deadline::clock::now() + file_.timeout;
    try {
      if (receive() == Reply::done) return;
    } catch (const Error&) {
      if (!process_->exit_status()) throw;
      message_ = "It did not start. " + process_->printed();
    }
    tried += indented(program.string() + ": " + message_);
  }
  throw Error(ErrorKind::input,
              "{}: found no {}. Put its folder in PATH, or name it in this file with "
              "program = \"/path/to/{}\".{}",
              file_.place,
              file_.language == Language::tcl ? "OpenSees program"
                                              : "Python that can import opensees or openseespy",
              file_.program.filename().string(), tried);
}

void Interpreter::send(Action action, int routine, std::span<const char> body) {
  const std::array<std::int32_t, 3> header = {static_cast<std::int32_t>(action), routine,
                                              static_cast<std::int32_t>(body.size())};
  message_.assign(reinterpret_cast<const char*>(header.data()), sizeof header);
  message_.append(body.data(), body.size());
  deadline_ = WorkerProcess::Deadline::clock::now() + file_.timeout;
  if (!process_->write(message_, deadline_)) fail_silent();
}

Interpreter::Reply Interpreter::receive() {
  const auto read_up_to = [&](std::size_t size) {
    while (message_.size() < size) {
      if (!process_->read(message_, deadline_)) fail_silent();
    }
  };
  message_.clear();
  read_up_to(reply_header);
  std::array<std::int32_t, 2> header;
  std::memcpy(header.data(), message_.data(), reply_header);
  read_up_to(reply_header + header[1]);
  message_.erase(0, reply_header);
  return static_cast<Reply>(header[0]);
}

void Interpreter::expect(Reply wanted) {
  const Reply reply = receive();
  if (reply == wanted) return;
  if (reply == Reply::ended) fail(blame_, fmt::format("OpenSees ended with status {}.", message_));
  fail(blame_, "OpenSees reports an error:" + indented(message_));
}

void Interpreter::fail_silent() {
  if (const auto status = process_->exit_status()) {
    fail(blame_, fmt::format("OpenSees ended with status {}.", *status));
  }
  fail(ErrorKind::connection,
       fmt::format("OpenSees has not answered for {:g} s. If it needs longer, raise 'timeout' in "
                   "the node file.",
                   std::chrono::duration<double>(file_.timeout).count()));
}

void Interpreter::fail(ErrorKind kind, const std::string& problem) const {
  const std::string printed = indented(process_->printed());
  throw Error(kind, "{}: {}{}{}", file_.script.string(), problem,
              printed.empty() ? "" : "\nOpenSees printed:", printed);
}

int Interpreter::define(const Calls& calls) {
  send(Action::define, ++routines_, write_routine(calls, file_.language));
  expect(Reply::done);
  return routines_;
}

void Interpreter::begin(int routine, std::span<const double> values) {
  send(Action::run, routine, {reinterpret_cast<const char*>(values.data()), values.size_bytes()});
}

const Vector& Interpreter::finish() {
  expect(Reply::done);
  results_.resize(message_.size() / sizeof(double));
  std::copy_n(message_.data(), message_.size(), reinterpret_cast<char*>(results_.data()));
  return results_;
}

Vector Interpreter::evaluate(const Calls& calls) {
  send(Action::define, scratch_routine, write_routine(calls, file_.language));
  expect(Reply::done);
  begin(scratch_routine, {});
  return finish();
}

void Interpreter::branch() {
  send(Action::branch);
  expect(Reply::done);
}

void Interpreter::drop() {
  send(Action::drop);
  expect(Reply::ended);
}

}  // namespace seam::opensees
