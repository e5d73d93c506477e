#include "core/drive/drive.hpp"

#include <algorithm>

#include <spdlog/spdlog.h>

#include "core/error.hpp"
#include "core/files/column_names.hpp"
#include "core/files/table_writer.hpp"
#include "core/history.hpp"
#include "core/interrupt.hpp"
#include "core/progress_bar.hpp"
#include "core/real_time.hpp"

namespace seam {
namespace {

constexpr auto motion_parts =
    std::array{&Motion::displacement, &Motion::velocity, &Motion::acceleration};

/// A device's acceleration is left out: it only repeats the velocity, and training would have to
/// be told whose it is.
std::size_t motion_columns(const Description& description) {
  return description.needs_ground_motion ? 3 : 2;
}

std::vector<std::string> headers_of(const DrivePlan& plan, const Description& description) {
  std::vector<std::string> headers = {"time_s"};
  for (const Axis& axis : plan.axes) {
    const auto endings = motion_endings(axis.dof);
    if (plan.shakes_base && axis.is_driven)
      headers.push_back(axis.label + "_base" + endings.back());
    for (std::size_t i = 0; !plan.shakes_base && i < motion_columns(description); ++i)
      headers.push_back(axis.label + endings[i]);
  }
  for (const Signal& input : description.inputs)
    headers.push_back(input.name + unit_ending(input.unit));
  for (const Axis& axis : plan.axes) headers.push_back(axis.label + force_ending(axis.dof));
  for (const Signal& output : description.outputs)
    headers.push_back("output_" + output.name + unit_ending(output.unit));
  return headers;
}

class Driver {
 public:
  Driver(Substructure& substructure, const DrivePlan& plan, const std::filesystem::path& table)
      : substructure_(substructure),
        description_(substructure.describe()),
        plan_(plan),
        summary_{.headers = headers_of(plan, description_)},
        writer_(table, summary_.headers) {
    summary_.least.assign(summary_.headers.size(), HUGE_VAL);
    summary_.greatest.assign(summary_.headers.size(), -HUGE_VAL);
  }

  /// Goes in pieces of about a tenth of a second, so that the table is never far behind.
  void run() {
    const std::size_t rows = plan_.rows();
    const std::size_t most = 1 + (1 << 17) / summary_.headers.size();
    ProgressBar progress("driving");
    for (std::size_t count = 1; summary_.rows < rows;) {
      const Instant started = now();
      const History history = plan_.slice(summary_.rows, std::min(count, rows - summary_.rows));
      description_.can_reset && !description_.measures_motion ? play(history)
                                                              : step_through(history);
      flush();
      const bool is_quick = seconds_between(started, now()) < 0.1;
      count = is_quick ? std::min(2 * count, most) : (count + 1) / 2;
      progress.show(static_cast<double>(summary_.rows) / static_cast<double>(rows));
    }
  }

  void flush() {
    const Vector rows = std::exchange(unwritten_, {});
    writer_.write_rows(rows);
  }

  DriveSummary& summary() { return summary_; }
  /// Of the row that comes next.
  double time() const {
    return (static_cast<double>(summary_.rows) + std::round(plan_.start_time / plan_.step)) /
           (1.0 / plan_.step);
  }

 private:
  static void heed_interrupt() {
    if (interrupted()) throw Error(ErrorKind::interrupted, "Interrupted.");
  }

  void play(const History& history) {
    heed_interrupt();
    const Played played = substructure_.play(history);
    for (std::size_t row = 0; row < history.steps(); ++row) {
      add_row(history, row, {}, row_of(played.force, row, plan_.axes.size()),
              row_of(played.outputs, row, description_.outputs.size()));
    }
  }

  void step_through(const History& history) {
    for (std::size_t row = 0; row < history.steps(); ++row) {
      heed_interrupt();
      fill_command(history, row, command_);
      substructure_.ask(command_);
      const Answer& answer = substructure_.answer();
      add_row(history, row, answer.measured, answer.force, answer.outputs);
      substructure_.commit(command_.motion);
    }
  }

  void add_row(const History& history, std::size_t row, const Motion& measured,
               std::span<const double> force, std::span<const double> outputs) {
    row_.assign(1, time());
    for (const Axis& axis : plan_.axes) {
      if (plan_.shakes_base && axis.is_driven)
        row_.push_back(history.ground_acceleration[3 * row + axis_of(axis.dof)]);
      for (std::size_t i = 0; !plan_.shakes_base && i < motion_columns(description_); ++i) {
        const Vector& reached = measured.*motion_parts[i];
        row_.push_back(reached.empty()
                           ? (history.motion.*motion_parts[i])[row * plan_.axes.size() + axis.index]
                           : reached[axis.index]);
      }
    }
    for (const auto values :
         {row_of(history.inputs, row, description_.inputs.size()), force, outputs}) {
      row_.insert(row_.end(), values.begin(), values.end());
    }
    for (std::size_t i = 0; i < row_.size(); ++i) {
      if (!std::isfinite(row_[i]))
        throw Error(ErrorKind::numerical, "The node answered {} for {}.", row_[i],
                    summary_.headers[i]);
      summary_.least[i] = std::min(summary_.least[i], row_[i]);
      summary_.greatest[i] = std::max(summary_.greatest[i], row_[i]);
    }
    unwritten_.insert(unwritten_.end(), row_.begin(), row_.end());
    ++summary_.rows;
  }

  Substructure& substructure_;
  const Description& description_;
  const DrivePlan& plan_;
  DriveSummary summary_;
  TableWriter writer_;
  Command command_;
  Vector row_;
  Vector unwritten_;
};

/// For what must still be tried after a failure, and must not hide it.
template <typename Action>
void attempt(Action action) {
  try {
    action();
  } catch (const Error& error) {
    spdlog::warn("{}", error.what());
  }
}

}  // namespace

DriveSummary drive(Substructure& substructure, const DrivePlan& plan, const Setup& setup,
                   const std::filesystem::path& table) {
  std::optional<Driver> driver;
  try {
    substructure.start(setup);
    driver.emplace(substructure, plan, table);
    driver->run();
  } catch (const Error& error) {
    attempt([&] { substructure.stop(); });
    if (!driver) throw;
    attempt([&] { driver->flush(); });
    throw Error(error.kind(),
                "{}\nThe test stopped after {} of its {} rows, at or after {:g} s. {} holds the "
                "rows so far.",
                error.what(), driver->summary().rows, plan.rows(), driver->time(), table.string());
  }
  driver->summary().remarks = substructure.stop();
  return std::move(driver->summary());
}

}  // namespace seam
