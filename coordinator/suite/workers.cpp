#include "coordinator/suite/workers.hpp"

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstring>
#include <deque>
#include <list>
#include <thread>
#include <utility>

#include <fcntl.h>
#include <poll.h>
#include <spdlog/sinks/sink.h>
#include <spdlog/spdlog.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/interrupt.hpp"
#include "transport/node_is_full.hpp"

namespace seam::suite {
namespace {

using Clock = std::chrono::steady_clock;
using Work = std::function<std::string(std::size_t)>;

/// For a worker to tell its nodes to stop, and to end the solvers that it started.
constexpr auto time_to_stop = std::chrono::seconds(1);
constexpr int poll_milliseconds = 50;
constexpr auto time_between_attempts = std::chrono::milliseconds(500);

/// Goes before a reply's text.
struct Heading {
  std::size_t size = 0;
  std::optional<ErrorKind> failure;
  bool must_wait = false;
};

struct Message {
  Reply reply;
  bool must_wait = false;  ///< A node is full, and nothing was done.
};

bool receive_all(int socket, void* bytes, std::size_t size) {
  for (char* next = static_cast<char*>(bytes); size > 0;) {
    const ssize_t count = recv(socket, next, size, 0);
    if (count <= 0) return false;
    next += count;
    size -= count;
  }
  return true;
}

bool send_all(int socket, const void* bytes, std::size_t size) {
  for (const char* next = static_cast<const char*>(bytes); size > 0;) {
    const ssize_t count = send(socket, next, size, MSG_NOSIGNAL);
    if (count <= 0) return false;
    next += count;
    size -= count;
  }
  return true;
}

Message reply_to(std::size_t task, const Work& work) {
  try {
    return {{work(task)}};
  } catch (const NodeIsFull& full) {
    return {{full.what()}, /*must_wait=*/true};
  } catch (const Error& error) {
    return {{error.what(), error.kind()}};
  } catch (const std::exception& error) {
    return {{error.what(), ErrorKind::system}};
  }
}

/// A worker's whole life. It never returns, since what is on the stack belongs to its parent.
[[noreturn]] void serve(int socket, int parent, const Crew& crew, const Work& work) noexcept {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  spdlog::default_logger()->sinks().front()->set_level(spdlog::level::off);
  if (!crew.log.empty()) {
    dup2(open(crew.log.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666), STDERR_FILENO);
  }
  std::size_t task = 0;
  while (receive_all(socket, &task, sizeof task)) {
    const auto [reply, must_wait] = reply_to(task, work);
    const Heading heading{reply.text.size(), reply.failure, must_wait};
    if (interrupted() || !send_all(socket, &heading, sizeof heading) ||
        !send_all(socket, reply.text.data(), reply.text.size())) {
      break;
    }
  }
  _exit(0);
}

class Worker {
 public:
  Worker(const Crew& crew, const Work& work) {
    std::array<int, 2> ends{};
    const int parent = getpid();
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0 ||
        (id_ = fork()) < 0) {
      throw Error(ErrorKind::system, "Cannot start a worker: {}. Give fewer --jobs.",
                  std::strerror(errno));
    }
    if (id_ == 0) serve(ends[1], parent, crew, work);
    close(ends[1]);
    socket_ = ends[0];
  }
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() {
    end();
    close(socket_);
  }

  int socket() const { return socket_; }
  std::size_t task() const { return task_; }
  double seconds_at_work() const {
    return std::chrono::duration<double>(Clock::now() - begun_).count();
  }

  void begin(std::size_t task) {
    task_ = task;
    begun_ = Clock::now();
    send_all(socket_, &task, sizeof task);
  }

  /// Nothing if the worker has died.
  std::optional<Message> receive() const {
    Heading heading;
    if (!receive_all(socket_, &heading, sizeof heading)) return std::nullopt;
    Reply reply{std::string(heading.size, '\0'), heading.failure};
    if (!receive_all(socket_, reply.text.data(), heading.size)) return std::nullopt;
    return Message{std::move(reply), heading.must_wait};
  }

  void ask_to_stop() {
    if (stop_by_) return;
    stop_by_ = Clock::now() + time_to_stop;
    shutdown(socket_, SHUT_RDWR);
    kill(id_, SIGTERM);
  }

  /// Returns how it ended, as `waitpid` tells it.
  int end() {
    ask_to_stop();
    while (id_ > 0 && waitpid(id_, &status_, WNOHANG) == 0) {
      if (Clock::now() > *stop_by_) kill(id_, SIGKILL);
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
    id_ = -1;
    return status_;
  }

 private:
  int id_ = -1;
  int socket_ = -1;
  int status_ = 0;
  std::size_t task_ = 0;
  Clock::time_point begun_;
  std::optional<Clock::time_point> stop_by_;
};

Reply overtime(double timeout) {
  return {fmt::format("It took over the --timeout of {:g} s.", timeout), ErrorKind::system};
}

Reply obituary(int status) {
  return {WIFSIGNALED(status)
              ? fmt::format("Its process was ended by a signal: {}.", strsignal(WTERMSIG(status)))
              : "Its process was stopped from outside.",
          ErrorKind::system};
}

/// Waits a little, and says of each worker whether it has replied or died.
std::vector<pollfd> await_news(const std::list<Worker>& workers) {
  std::vector<pollfd> news;
  for (const Worker& worker : workers) news.push_back({worker.socket(), POLLIN, 0});
  poll(news.data(), news.size(), poll_milliseconds);
  return news;
}

/// How many workers may work: as many as the nodes had room for, and now and then one more.
class Room {
 public:
  explicit Room(std::size_t most) : most_(most), size_(most) {}

  std::size_t size() {
    if (size_ < most_ && Clock::now() >= next_attempt_) resize(size_ + 1);
    return size_;
  }

  void note_full(std::size_t working, const std::string& reason) {
    if (!std::exchange(has_told_, true)) spdlog::info("Runs wait for their turn. {}", reason);
    resize(working);
  }

 private:
  void resize(std::size_t size) {
    size_ = size;
    next_attempt_ = Clock::now() + time_between_attempts;
  }

  std::size_t most_;
  std::size_t size_;
  Clock::time_point next_attempt_;
  bool has_told_ = false;
};

}  // namespace

void work_through(std::span<const std::size_t> tasks, const Crew& crew, const Work& work,
                  const std::function<void(std::size_t, const Reply&)>& take) {
  std::list<Worker> workers;
  std::deque<std::size_t> waiting(tasks.begin(), tasks.end());
  const auto begin_next = [&](Worker& worker) {
    worker.begin(waiting.front());
    waiting.pop_front();
  };
  Room room(crew.size);
  while (!interrupted() && !(waiting.empty() && workers.empty())) {
    while (workers.size() < room.size() && !waiting.empty())
      begin_next(workers.emplace_back(crew, work));
    auto following = workers.begin();
    for (const pollfd& news : await_news(workers)) {
      const auto worker = following++;
      const bool is_late = crew.timeout && worker->seconds_at_work() > *crew.timeout;
      if (news.revents == 0 && !is_late) continue;
      const std::size_t task = worker->task();
      const std::optional<Message> message = news.revents == 0 ? std::nullopt : worker->receive();
      int status = 0;
      if (message && !message->must_wait && !waiting.empty()) {
        begin_next(*worker);
      } else {
        status = worker->end();
        workers.erase(worker);
      }
      if (!message) {
        if (interrupted()) break;
        take(task, news.revents == 0 ? overtime(*crew.timeout) : obituary(status));
      } else if (message->must_wait) {
        waiting.push_front(task);
        room.note_full(workers.size(), message->reply.text);
      } else {
        take(task, message->reply);
      }
    }
  }
  for (Worker& worker : workers) worker.ask_to_stop();
}

}  // namespace seam::suite
