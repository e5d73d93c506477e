#pragma once

#include <map>
#include <sstream>

#include "coordinator/check.hpp"
#include "coordinator/run.hpp"
#include "core/files/table.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/linear_stub.hpp"
#include "tests/support/paths.hpp"

namespace seam::testing {

/// Runs experiments in this process, with stubs for their node files.
class StubExperiment : public ::testing::Test {
 protected:
  /// Makes `file = "NAME"` stand for copies of `stub`. Returns what they are told.
  std::shared_ptr<LinearStub::Calls> node(const std::string& name, LinearStub stub) {
    scratch.write(name, "");
    stub.calls = std::make_shared<LinearStub::Calls>();
    factories_[name] = [stub] { return std::make_unique<LinearStub>(stub); };
    return stub.calls;
  }
  std::shared_ptr<LinearStub::Calls> spring(const std::string& name, double stiffness) {
    return node(name, LinearStub({matrix({{stiffness}})}));
  }

  Summary run(const std::string& text) {
    out = scratch.path() / ("out" + std::to_string(++runs_));
    return run_experiment(read(text), options());
  }
  Summary resume(const Changes& changes = {}) { return resume_run(out, options(), changes); }
  std::string check(const std::string& text) {
    std::ostringstream report;
    check_experiment(read(text), options(), report);
    return report.str();
  }
  /// The message with which a run is refused. It must leave no folder.
  std::string refusal(const std::string& text) {
    std::string message = message_of([&] { run(text); });
    EXPECT_FALSE(std::filesystem::exists(out));
    return message;
  }

  Vector column(const std::string& header, const std::string& file = "response.csv") const {
    return read_table(out / file).at(header).values;
  }

  Scratch scratch;
  Overrides overrides;
  std::optional<std::filesystem::path> after;
  std::vector<std::string> models;
  std::filesystem::path out;

 private:
  Experiment read(const std::string& text) const {
    return read_experiment(scratch.write("experiment.toml", text), overrides);
  }
  RunOptions options() const {
    const auto load = [this](const std::filesystem::path& file) {
      return factories_.at(file.filename());
    };
    return {.load_node = load,
            .embedded = true,
            .out = out,
            .after = after,
            .models = models,
            .overrides = overrides};
  }

  std::map<std::string, SubstructureFactory> factories_;
  int runs_ = 0;
};

}  // namespace seam::testing
