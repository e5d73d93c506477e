#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/child_process.hpp"
#include "numerical_client/opensees/routine.hpp"

namespace seam::opensees {

/// A program that runs the worker of its language, with a pipe each way. Whatever it prints goes to
/// a file of its own, apart from the exchange. Nothing is written to a disk.
class WorkerProcess {
 public:
  using Deadline = std::chrono::steady_clock::time_point;

  WorkerProcess(const std::filesystem::path& program, Language language,
                const std::filesystem::path& script);

  /// Each returns false if the deadline passes or the program ends first, and calls
  /// `report_holding` while it waits.
  bool write(std::span<const char> bytes, Deadline deadline);
  /// Appends at least one byte.
  bool read(std::string& bytes, Deadline deadline);

  std::optional<int> exit_status() { return process_->wait(0.0); }
  /// The last lines that it printed since `forget_printed`.
  std::string printed() const;
  void forget_printed();

 private:
  /// An open file, which the worker opens again by its name under /proc.
  class File {
   public:
    explicit File(int descriptor);
    static File holding(std::string_view bytes);
    File(const File&) = delete;
    File& operator=(const File&) = delete;
    ~File();

    int descriptor() const { return descriptor_; }
    std::string name() const;

   private:
    int descriptor_;
  };

  struct Pipe {
    static Pipe open();
    File reading;
    File writing;
  };

  bool await(const File& file, short event, Deadline deadline);

  File worker_;
  File library_;
  File printed_;
  Pipe requests_;
  Pipe replies_;
  std::optional<ChildProcess> process_;
};

}  // namespace seam::opensees
