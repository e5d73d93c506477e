#include <fstream>

#include <nlohmann/json.hpp>

#include "proto/journal_reader.hpp"
#include "tests/coordinator/stub_experiment.hpp"

namespace seam::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::IsEmpty;

const std::string frame = R"(
point = [{ name = "roof", dofs = ["ux"], mass = 1, initial_velocity = 1 }]
substructure = [{ name = "steady", points = ["roof"], file = "steady" },
                { name = "frail", points = ["roof"], file = "frail" }]
analysis = { step = 0.01, duration = 1 }
)";
const std::string push = R"(stage = [{ load = [{ point = "roof", dof = "ux", value = 2 }] }])";

class Resume : public StubExperiment {
 protected:
  Resume() {
    spring("steady", 30.0);
    frail();
  }

  /// A hardening spring, which is lost at the time `fails_at` while that is set.
  std::shared_ptr<LinearStub::Calls> frail(double cubic = 500.0,
                                           const Description& description = chain_of(1)) {
    LinearStub stub({matrix({{20.0}})}, description);
    stub.extra = [this, cubic](const Command& command, Answer& answer) {
      if (fails_at && command.time > *fails_at) throw Error(ErrorKind::connection, "It is gone.");
      answer.force[0] += cubic * std::pow(command.motion.displacement[0], 3);
    };
    return node("frail", stub);
  }

  /// Runs undisturbed, and then up to the fault after step 60.
  void run_twice(const std::string& text = frame) {
    ASSERT_EQ(run(text).status, Status::completed);
    reference = out;
    fails_at = 0.605;
    ASSERT_EQ(run(text).steps, 60);
    fails_at.reset();
  }

  void expect_undisturbed_results() const {
    for (const char* name : {"response.csv", "static.csv", "energy.csv", "final_state.json"}) {
      if (!fs::exists(reference / name)) continue;
      EXPECT_EQ(read_text(out / name), read_text(reference / name)) << name;
    }
    const auto summary = [](const fs::path& folder) {
      return nlohmann::json::parse(read_text(folder / "summary.json"));
    };
    for (const char* key : {"status", "steps", "static_steps", "peaks", "energy", "warnings"})
      EXPECT_EQ(summary(out)[key], summary(reference)[key]) << key;
    EXPECT_EQ(journal_rows(out), journal_rows(reference));
  }

  /// The message of a refusal, which must leave every file but the log as it was.
  std::string refused_resume(const Changes& changes = {}) {
    const auto before = contents();
    std::string message = message_of([&] { resume(changes); });
    EXPECT_EQ(contents(), before);
    return message;
  }

  static int journal_rows(const fs::path& folder) {
    JournalReader journal(folder);
    int rows = 0;
    while (journal.next() != nullptr) ++rows;
    return rows;
  }
  void write_journal(const std::string& bytes) const {
    std::ofstream(out / "journal.bin", std::ios::binary) << bytes;
  }

  std::optional<double> fails_at;
  fs::path reference;

 private:
  std::map<fs::path, std::string> contents() const {
    std::map<fs::path, std::string> files;
    for (const auto& entry : fs::recursive_directory_iterator(out))
      files[entry.path()] = entry.is_directory() ? "" : read_text(entry.path());
    files.erase(out / "run.log");
    return files;
  }
};

class ResumeIntegrator : public Resume, public ::testing::WithParamInterface<const char*> {};

TEST_P(ResumeIntegrator, EndsAsAnUndisturbedRunThoughCutOffTwice) {
  overrides.integrator = GetParam();
  run_twice(frame + push + "\noutput = { every = 7 }");
  fails_at = 0.805;
  EXPECT_EQ(resume().status, Status::failed);
  fails_at.reset();
  const Summary summary = resume();
  expect_undisturbed_results();
  ASSERT_EQ(summary.resumptions.size(), 2);
  EXPECT_EQ(summary.resumptions[0].step, 60);
  EXPECT_EQ(summary.resumptions[1].position, "step 80 (t = 0.8 s)");
}

INSTANTIATE_TEST_SUITE_P(All, ResumeIntegrator,
                         ::testing::Values("alpha-os", "explicit-newmark", "kr-alpha", "newmark",
                                           "hht"));

TEST_F(Resume, NeedsNothingOfTheEarlierRunThatItCameAfter) {
  overrides.duration = 0.5;
  run(frame + push);
  overrides.duration.reset();
  after = out;
  run_twice();
  fs::remove_all(*after);
  resume();
  expect_undisturbed_results();
}

TEST_F(Resume, ALaterRunReplaysNothingToWhatMayBeASpecimenUnlessItIsVouchedFor) {
  Description unknown = chain_of(1);
  unknown.can_revert = unknown.can_reset = false;
  frail(500.0, unknown);
  run(frame);
  after = out;
  const auto calls = frail(500.0, unknown);
  EXPECT_THAT(refusal(frame), HasSubstr("--replay frail"));
  EXPECT_TRUE(calls->trials.empty());
  models = {"frail"};
  EXPECT_EQ(run(frame).status, Status::completed);
}

TEST_F(Resume, DropsATailThatIsTornOrZeroedAnywhere) {
  run_twice();
  const std::string whole = read_text(out / "journal.bin");
  // In the magic bytes, the header's head, the header, a block, and at the very end.
  for (const std::size_t kept : std::vector<std::size_t>{0, 5, 11, 40, 3000, whole.size() - 40}) {
    for (const std::size_t zeros : {std::size_t{0}, whole.size() - kept}) {
      write_journal(whole.substr(0, kept) + std::string(zeros, '\0'));
      fs::remove(out / "summary.json");
      resume();
      expect_undisturbed_results();
    }
  }
}

TEST_F(Resume, AJournalCutAtAnyByteHoldsItsWholeFramesAndDamageBeforeThemIsRefused) {
  const JournalHeader header{"id", 0.01, {{"spring", chain_of(1), false, {}, /*probing_moves=*/3}}};
  std::string whole = encode_journal_start(header);
  std::vector<std::size_t> ends = {whole.size()};
  for (std::string block; ends.size() < 4; ends.push_back((whole += block).size()))
    encode_journal_block(Vector(journal_row_width(header), 0.1), block);
  out = scratch.path();
  for (std::size_t place = 0; place < whole.size(); ++place) {
    const int frames = static_cast<int>(std::ranges::upper_bound(ends, place) - ends.begin());
    for (const std::size_t zeros : {0, 1000}) {
      write_journal(whole.substr(0, place) + std::string(zeros, '\0'));
      ASSERT_EQ(JournalReader::has_begun(out) ? journal_rows(out) : -1, frames - 1) << place;
    }
    if (frames == 3) continue;
    std::string damaged = whole;
    damaged[place] ^= 0x40;
    write_journal(damaged);
    ASSERT_THAT(message_of([&] { journal_rows(out); }), HasSubstr("damaged")) << place;
  }
}

TEST_F(Resume, RefusesAChangedModelWithTheStepAndTheDifference) {
  for (const char* integrator : {"alpha-os", "newmark"}) {
    overrides.integrator = integrator;
    run_twice();
    // At step 1 it is at 0.01 m, so 100 u^3 more is 1e-4 N.
    frail(600.0);
    EXPECT_THAT(refused_resume(),
                AllOf(HasSubstr("'frail'"), HasSubstr("step 1 "),
                      ::testing::ContainsRegex("difference of (0.0001|9.9.e-05)")));
    frail();
    resume();
    expect_undisturbed_results();
  }
}

TEST_F(Resume, WarnsOfADifferenceThatMayBeRounding) {
  run_twice();
  frail(500.0 + 1e-9);
  EXPECT_THAT(resume().remarks.warnings, ::testing::ElementsAre(HasSubstr("'frail' differed")));
}

TEST_F(Resume, RefusesANodeThatDeclaresAnotherStiffness) {
  run_twice();
  LinearStub stiffer({matrix({{30.0}})});
  stiffer.declared.stiffness = matrix({{3000.0}});
  node("steady", stiffer);
  EXPECT_THAT(refused_resume(), HasSubstr("declares another stiffness"));
}

TEST_F(Resume, RefusesChangedInputsAnotherJournalAndACompletedRun) {
  run_twice();
  scratch.write("steady", "# edited");
  EXPECT_THAT(refused_resume(), HasSubstr("steady has changed"));
  scratch.write("steady", "");
  EXPECT_THAT(refused_resume({.nodes = {"steady=" + scratch / "frail"}}), HasSubstr("ADDRESS"));
  write_journal(read_text(reference / "journal.bin"));
  EXPECT_THAT(refused_resume(), HasSubstr("another run's"));
  out = reference;
  EXPECT_THAT(refused_resume(), HasSubstr("has completed"));
}

TEST_F(Resume, NeverReplaysWhatMayBeASpecimenUnlessTheUserVouches) {
  Description unknown = chain_of(1);
  unknown.can_revert = unknown.can_reset = false;
  frail(500.0, unknown);
  run_twice();
  const auto calls = frail(500.0, unknown);
  EXPECT_THAT(refused_resume(), HasSubstr("--replay frail"));
  EXPECT_THAT(calls->trials, IsEmpty());
  resume({.models = {"frail"}});
  expect_undisturbed_results();
}

TEST_F(Resume, HardwareHearsNeitherTheProbeNorThePastAgain) {
  const Description rig{.points = chain_of(1).points, .is_hardware = true};
  frail(500.0, rig);
  std::string text = frame + push;
  text.replace(text.find(R"(file = "frail")"), 0, R"(stiffness = "probe", )");
  run_twice(text);
  const auto calls = frail(500.0, rig);
  resume();
  expect_undisturbed_results();
  ASSERT_EQ(calls->trials.size(), 40);
  EXPECT_DOUBLE_EQ(calls->trials.front().time, 0.61);
}

TEST_F(Resume, InASlowTestEachStepIsInTheJournalBeforeTheNextIsCommanded) {
  LinearStub rig({matrix({{20.0}})}, {.points = chain_of(1).points, .is_hardware = true});
  int commands = 0;
  rig.extra = [&](const Command&, Answer&) { EXPECT_EQ(journal_rows(out), commands++); };
  node("frail", rig);
  run(frame);
  EXPECT_EQ(commands, 101);
}

}  // namespace
}  // namespace seam::testing
