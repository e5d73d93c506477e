#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "core/sparse_matrix.hpp"
#include "numerical_client/opensees/node_file.hpp"
#include "numerical_client/opensees/worker_process.hpp"

namespace seam::opensees {

/// A stock OpenSees, in a process of its own, that has run the user's script and now runs routines.
///
/// Each request to its worker is three int32 (action, routine, size) and a body of that size. Each
/// gets one reply: two int32 (kind, size) and a body. The worker's first reply is unasked, and says
/// whether it can work. Any call here may throw Error, with what OpenSees printed.
class Interpreter {
 public:
  /// A command of the script's that decides how its model may be used.
  struct Note {
    Call call;
    bool failed = false;
  };

  /// Finds OpenSees and runs the script.
  explicit Interpreter(const NodeFile& file);

  const std::vector<Note>& notes() const { return notes_; }

  /// Returns the routine's number.
  int define(const Calls& calls);
  /// Starts a routine and returns at once.
  void begin(int routine, std::span<const double> values);
  /// What the routine yields. Valid until the next call.
  const Vector& finish();
  /// Makes calls once.
  Vector evaluate(const Calls& calls);

  /// Forks the process. All that follows happens in the copy, until `drop` ends it. This undoes
  /// exactly, which OpenSees' own revert does not do for every material. Branches nest.
  void branch();
  void drop();

  /// Throws `problem`, with the last lines that OpenSees printed since `forget_printed`.
  [[noreturn]] void fail(ErrorKind kind, const std::string& problem) const;
  void forget_printed() { process_->forget_printed(); }

 private:
  enum class Action { load, define, run, branch, drop };
  enum class Reply { done, failed, ended };

  void launch();
  void send(Action action, int routine = 0, std::span<const char> body = {});
  Reply receive();
  void expect(Reply wanted);
  [[noreturn]] void fail_silent();

  const NodeFile& file_;
  std::unique_ptr<WorkerProcess> process_;
  WorkerProcess::Deadline deadline_;
  ErrorKind blame_ = ErrorKind::input;  // Whatever fails within the script is the input's fault.
  std::vector<Note> notes_;
  int routines_ = 0;
  std::string message_;
  Vector results_;
};

}  // namespace seam::opensees
