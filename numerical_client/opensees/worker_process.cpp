#include "numerical_client/opensees/worker_process.hpp"

#include <algorithm>
#include <cstring>

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/error.hpp"
#include "core/holding.hpp"
#include "numerical_client/opensees/workers.hpp"

namespace seam::opensees {
namespace {

constexpr off_t most_quoted_bytes = 1500;

[[noreturn]] void fail_to_prepare() {
  throw Error(ErrorKind::system, "Cannot prepare to start OpenSees: {}.", std::strerror(errno));
}

}  // namespace

WorkerProcess::File::File(int descriptor) : descriptor_(descriptor) {
  if (descriptor < 0) fail_to_prepare();
}

WorkerProcess::File WorkerProcess::File::holding(std::string_view bytes) {
  const int descriptor = memfd_create("seam", MFD_CLOEXEC);
  if (::write(descriptor, bytes.data(), bytes.size()) != std::ssize(bytes)) fail_to_prepare();
  return File(descriptor);
}

WorkerProcess::File::~File() { close(descriptor_); }

std::string WorkerProcess::File::name() const {
  return fmt::format("/proc/{}/fd/{}", getpid(), descriptor_);
}

WorkerProcess::Pipe WorkerProcess::Pipe::open() {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0) fail_to_prepare();
  return {File(ends[0]), File(ends[1])};
}

WorkerProcess::WorkerProcess(const std::filesystem::path& program, Language language,
                             const std::filesystem::path& script)
    : worker_(File::holding(language == Language::tcl ? tcl_worker : python_worker)),
      library_(File::holding(tcl_library)),
      printed_(File::holding("")),
      requests_(Pipe::open()),
      replies_(Pipe::open()) {
  // Threads do not survive a fork.
  process_.emplace(ChildProcess::Options{
      .command = {"env", "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1", "MKL_NUM_THREADS=1",
                  "PYTHONUNBUFFERED=1", "PYTHONDONTWRITEBYTECODE=1", "MPLBACKEND=agg", program,
                  worker_.name(), requests_.reading.name(), replies_.writing.name(), script,
                  library_.name()},
      .folder = script.parent_path(),
      .output = printed_.name(),
      .errors = printed_.name()});
}

bool WorkerProcess::await(const File& file, short event, Deadline deadline) {
  pollfd request{file.descriptor(), event, 0};
  while (poll(&request, 1, 20) <= 0) {
    report_holding();
    if (exit_status() || Deadline::clock::now() > deadline) return poll(&request, 1, 0) > 0;
  }
  return true;
}

bool WorkerProcess::write(std::span<const char> bytes, Deadline deadline) {
  while (true) {
    const ssize_t count = ::write(requests_.writing.descriptor(), bytes.data(), bytes.size());
    if (count > 0) bytes = bytes.subspan(count);
    if (bytes.empty()) return true;
    if (!await(requests_.writing, POLLOUT, deadline)) return false;
  }
}

bool WorkerProcess::read(std::string& bytes, Deadline deadline) {
  char buffer[1 << 14];
  ssize_t count = 0;
  while ((count = ::read(replies_.reading.descriptor(), buffer, sizeof buffer)) <= 0) {
    if (!await(replies_.reading, POLLIN, deadline)) return false;
  }
  bytes.append(buffer, count);
  return true;
}

std::string WorkerProcess::printed() const {
  const off_t start = lseek(printed_.descriptor(), 0, SEEK_END) - most_quoted_bytes;
  std::string text(most_quoted_bytes, '\0');
  text.resize(std::max<ssize_t>(
      pread(printed_.descriptor(), text.data(), text.size(), std::max<off_t>(start, 0)), 0));
  if (start > 0) text.erase(0, text.find('\n') + 1);
  return text;
}

void WorkerProcess::forget_printed() {
  if (ftruncate(printed_.descriptor(), 0) != 0) fail_to_prepare();
}

}  // namespace seam::opensees
