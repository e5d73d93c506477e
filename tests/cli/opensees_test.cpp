#include "tests/support/opensees.hpp"

#include <cmath>
#include <csignal>

#include <fmt/core.h>

#include "core/child_process.hpp"
#include "core/dynamics/vectors.hpp"
#include "core/files/table.hpp"
#include "core/signals/error_measures.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/readme.hpp"

namespace seam::testing {
namespace {

constexpr int steps = 60;

/// A portal under gravity, with Rayleigh damping, masses at mid-height and a rigid beam (12, 22).
const std::string portal = R"(model basic -ndm 2 -ndf 3
  uniaxialMaterial Steel02 1 2.5e8 2e11 0.02 18 0.925 0.15
  section Fiber 1 { patch rect 1 8 1 -0.07 -0.025 0.07 0.025 }
  geomTransf PDelta 1
  foreach {n x} {10 0 20 4} {
    node $n $x 0; node [expr $n + 1] $x 1.5 -mass 900 900 0; node [expr $n + 2] $x 3 -mass 2000 0 0
    fix $n 1 1 1; fix [expr $n + 2] 0 0 1
    foreach e [list $n [expr $n + 1]] { element dispBeamColumn $e $e [expr $e + 1] 4 1 1 }
  }
  equalDOF 12 22 1
  pattern Plain 1 Linear { load 12 0 -1e5 0; load 22 0 -1e5 0 }
  constraints Transformation; numberer RCM; system BandGeneral; test NormDispIncr 1e-13 30
  algorithm Newton; integrator LoadControl 0.5; analysis Static
  analyze 2
  loadConst -time 0
  rayleigh 0.3 0 0.001 0
)";

/// Node 12 with a soft and a stiff mass on it: omega dt is 0.2 and 40.
const std::string oscillators = R"(model basic -ndm 1 -ndf 1
  node 12 0 -mass 3000; node 11 0 -mass 500; node 13 0 -mass 2000
  uniaxialMaterial Elastic 1 5e4 800
  uniaxialMaterial Elastic 2 8e9
  element zeroLength 11 12 11 -mat 1 -dir 1
  element zeroLength 12 12 13 -mat 2 -dir 1
)";

/// Shakes the model by average-acceleration Newmark, and writes what nodes 12 and 11 do.
const std::string shaking = R"(
  timeSeries Path 9 -dt 0.02 -filePath ground.txt -useLast -factor $scale
  pattern UniformExcitation 9 1 -accel 9
  wipeAnalysis
  constraints Transformation; numberer RCM; system BandGeneral
  test NormDispIncr [expr 1e-10 * $scale] 30; algorithm Newton; integrator Newmark 0.5 0.25
  analysis Transient
  set out [open [lindex $argv 0] w]
  puts $out "top,inner\n0,0"
  for {set i 0} {$i < 60} {incr i} {
    if {[analyze 1 0.02] != 0} { puts "It stopped."; break }
    puts $out "[expr [nodeDisp 12 1]],[expr [nodeDisp 11 1]]"
  }
  close $out
)";

/// Ties node 12 to the ground by material 9.
std::string grounded(const std::string& material, bool is_plane) {
  return fmt::format("node 9 {}\nfix 9 {}\nuniaxialMaterial {}\n{}", is_plane ? "0 3" : "0",
                     is_plane ? "1 1 1" : "1", material,
                     "element zeroLength 9 9 12 -mat 9 -dir 1\n");
}

class WithOpenSees : public ::testing::Test {
 protected:
  void SetUp() override {
    SEAM_REQUIRE_OPENSEES();
    std::string record;
    for (int i = 0; i <= steps; ++i) record += fmt::format("{}\n", 12.0 * std::sin(0.25 * i));
    scratch.write("ground.txt", record);
  }

  Outcome analyse(const std::string& model, const std::string& table) const {
    const std::string script = scratch.write("analysis.tcl", "set scale 1\n" + model + shaking);
    return run_program({"OpenSees", script, table}, scratch.path());
  }

  Table whole(const std::string& model) const {
    analyse(model, "whole.csv");
    return read_table(scratch / "whole.csv");
  }

  /// `model` as a node at its node 12, beside a spring of Seam's.
  Table run_split(const std::string& model, const std::string& spring,
                  const std::string& analysis) const {
    scratch.write("part.tcl", model);
    scratch.write("part.toml", R"(kind = 'opensees'
      script = 'part.tcl'
      point = { name = 'top', node = 12, dofs = 'ux' }
      output = { name = 'inner', node = 11, dof = 'ux' })");
    scratch.write("spring.toml", "kind = 'spring'\n" + spring);
    scratch.write("split.toml", "analysis = { step = 0.02, duration = 1.2, " + analysis + R"( }
      ground_motion = { record = 'ground.txt', units = 'm/s2', step = 0.02 }
      point = { name = 'top', dofs = 'ux' }
      substructure = [{ name = 'part', points = 'top', file = 'part.toml' },
                      { name = 'spring', points = 'top', file = 'spring.toml' }])");
    std::filesystem::remove_all(scratch / "run");
    const Outcome outcome = run_seam({"run", "split.toml", "--out", "run"}, scratch.path());
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
    return read_table(scratch / "run/response.csv");
  }

  /// `seam serve --protocol openfresco --once`, and the element that dials it from node 12.
  std::string serve(const std::string& node, const std::vector<std::string>& options = {}) {
    std::vector<std::string> command = {seam_program(), "serve",    node,          "--protocol",
                                        "openfresco",   "--listen", "127.0.0.1:0", "--once"};
    command.insert(command.end(), options.begin(), options.end());
    server.emplace(ChildProcess::Options{command, scratch.path(), {}, scratch / "log"});
    const std::string address = server->read_line(60.0).value();
    return "element genericClient 8 -node 12 -dof 1 -server " +
           address.substr(address.find(':') + 1) + " -noRayleigh\n";
  }

  static double error(const Column& column, const Column& reference) {
    EXPECT_EQ(column.values.size(), steps + 1);
    return measure_error(column.values, reference.values).relative_rmse;
  }

  Scratch scratch;
  std::optional<ChildProcess> server;
};

const std::string yielding_spring =
    "law = 'bilinear'\nstiffness = 5e5\nyield_force = 7000\nhardening = 0.02";
const std::string yielding_material = "Steel01 9 7000 5e5 0.02";

TEST_F(WithOpenSees, AsANodeItEqualsTheWholeStructure) {
  const Table expected = whole(portal + grounded(yielding_material, true));
  EXPECT_GT(largest_magnitude(expected.at("top").values), 0.06) << "twice the columns' yield";
  const Table split = run_split(portal, yielding_spring, "integrator = 'newmark'");
  EXPECT_LT(error(split.at("top_ux_displacement_m"), expected.at("top")), 1e-6);
  EXPECT_LT(error(split.at("part_inner_m"), expected.at("inner")), 1e-6);
}

// Nothing else pushes on the point, so its balance is judged against next to no force.
TEST_F(WithOpenSees, AnIterationConvergesOnAModelThatStandsAlone) {
  const std::string model = oscillators + "mass 12 3e6\n" + grounded("Elastic 9 5e5", false);
  const Table split = run_split(model, "stiffness = 1e-9", "integrator = 'newmark'");
  EXPECT_LT(error(split.at("top_ux_displacement_m"), whole(model).at("top")), 1e-6);
}

// On a linear structure alpha-OS is Newmark's method, so one trial a step must lose nothing.
TEST_F(WithOpenSees, InnerMassesFollowTheCorrectedMotionWithoutASecondSolution) {
  const Table expected = whole(oscillators + grounded("Elastic 9 5e5", false));
  const Table split = run_split(oscillators, "stiffness = 5e5", "integrator = 'alpha-os'");
  EXPECT_LT(error(split.at("top_ux_displacement_m"), expected.at("top")), 1e-6);
  EXPECT_LT(error(split.at("part_inner_m"), expected.at("inner")), 1e-3);

  // These differ from it by their own errors, which at 30 steps a period are some percent.
  for (const char* other : {"integrator = 'kr-alpha'", "integrator = 'alpha-os', alpha = -0.1"}) {
    const Table damped = run_split(oscillators, "stiffness = 5e5", other);
    EXPECT_LT(error(damped.at("top_ux_displacement_m"), expected.at("top")), 0.05) << other;
  }
}

TEST_F(WithOpenSees, NoOpenSeesOutlivesARunThatIsKilled) {
  run_split(oscillators + "set file [open pid w]; puts $file [pid]; close $file", "stiffness = 5e5",
            "integrator = 'alpha-os'");
  std::filesystem::remove(scratch / "pid");
  ChildProcess run({{seam_program(), "run", "split.toml", "--duration", "1e5", "--out", "long"},
                    scratch.path(),
                    scratch / "log",
                    scratch / "log"});
  while (!std::filesystem::exists(scratch / "long/response.csv") ||
         !std::filesystem::exists(scratch / "pid") || read_text(scratch / "pid").empty()) {
    ASSERT_FALSE(run.wait(0.01)) << read_text(scratch / "log");
  }
  run.signal(SIGKILL);
  // Its forks are in the group that it leads. One that nobody has reaped yet has the state Z.
  const std::string group = std::to_string(std::stoi(read_text(scratch / "pid")));
  const std::string wait = "while grep -qsE '^[0-9]+ \\(OpenSees\\) [^Z] [0-9]+ " + group +
                           " ' /proc/[0-9]*/stat; do sleep 0.02; done";
  EXPECT_EQ(run_program({"timeout", "20", "sh", "-c", wait}).status, 0);
}

TEST_F(WithOpenSees, AsTheCoordinatorItEqualsTheWholeStructure) {
  const Table expected = whole(portal + grounded(yielding_material, true));
  const std::string spring = scratch.write("spring.toml", "kind = 'spring'\n" + yielding_spring);
  ChildProcess remote({{seam_program(), "serve", spring, "--listen", "127.0.0.1:0", "--quiet"}});
  for (const std::string& node : {spring, remote.read_line(60.0).value()}) {
    // The element is there for the static steps too.
    std::string model = portal;
    analyse(model.insert(model.find("  pattern"), serve(node)), "split.csv");
    EXPECT_EQ(server->wait(20.0), 0) << read_text(scratch / "log");
    EXPECT_LT(error(read_table(scratch / "split.csv").at("top"), expected.at("top")), 1e-6);
  }
}

TEST_F(WithOpenSees, AServedMassFeelsTheGivenRecordOnceInTheClientsUnits) {
  const Table expected = whole(oscillators + grounded("Elastic 9 5e5", false));
  scratch.write("part.tcl", oscillators);
  scratch.write("part.toml",
                "kind = 'opensees'\nscript = 'part.tcl'\n"
                "point = { name = 'top', node = 12, dofs = 'ux' }");
  const Outcome refused =
      run_seam({"serve", "part.toml", "--protocol", "openfresco"}, scratch.path());
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.errors, HasSubstr("--record"));

  const std::string element =
      serve("part.toml", {"--record", "ground.txt", "--record-units", "m/s2", "--record-step",
                          "0.02", "--units", "kN,mm"});
  analyse("set scale 1000\nmodel basic -ndm 1 -ndf 1\nnode 12 0; node 11 0; fix 11 1\n" +
              grounded("Elastic 9 0.5", false) + element,
          "split.csv");
  EXPECT_EQ(server->wait(20.0), 0) << read_text(scratch / "log");
  Column top = read_table(scratch / "split.csv").at("top");
  for (double& value : top.values) value /= 1000.0;
  EXPECT_LT(error(top, expected.at("top")), 1e-6);
}

TEST_F(WithOpenSees, AClientThatIsRefusedEndsByItself) {
  const std::string element = serve(scratch.write("two.toml", R"(kind = 'opensees'
    script = ')" + scratch.write("part.tcl", oscillators) + R"('
    point = [{ name = 'a', node = 12, dofs = 'ux' }, { name = 'b', node = 11, dofs = 'ux' }])"),
                                    {"--still-ground"});
  EXPECT_THAT(analyse(oscillators + element, "split.csv").errors, HasSubstr("It stopped."));
  EXPECT_EQ(server->wait(20.0), 1);
  EXPECT_THAT(read_text(scratch / "log"), HasSubstr("as many DOFs as the node has"));
}

// The adapter element listens on every interface, so it gets a network of its own.
TEST_F(WithOpenSees, TheAdapterElementIsASpecimen) {
  SEAM_REQUIRE(run_program({"unshare", "--map-root-user", "--net", "ip", "link"}).status == 0,
               "A network namespace");
  scratch.write("adapter.tcl", "model basic -ndm 1 -ndf 1\nnode 12 0\n" +
                                   grounded("Steel01 9 7 0.5 0.02", false) + R"(
    element adapter 1 -node 12 -dof 1 -stif 1e8 8090
    constraints Plain; numberer Plain; system BandGeneral; test NormDispIncr 1e-9 20
    algorithm Newton; integrator LoadControl 1; analysis Static
    analyze 1000000)");
  scratch.write("adapter.toml", R"(kind = 'openfresco'
    peer = 'adapter'
    address = '127.0.0.1:8090'
    units = { length = 'mm', force = 'kN' }
    point = { name = 'end', dofs = 'ux' })");
  scratch.write("spring.toml", "kind = 'spring'\n" + yielding_spring);
  const Outcome outcome = run_program({"unshare", "--map-root-user", "--net", "sh", "-ec", R"(
    ip link set lo up
    OpenSees adapter.tcl &
    until ss -ltn | grep -q :8090; do sleep 0.05; done
    for node in adapter spring; do
      "$0" drive $node.toml --sine 1 --amplitude 40mm --cycles 2 --step 0.02 --out $node.csv
    done
    wait)",
                                       seam_program()},
                                      scratch.path());
  ASSERT_EQ(outcome.status, 0) << outcome.errors;
  const auto force_in = [&](const std::string& node) {
    return read_table(scratch / (node + ".csv")).at("end_ux_force").values;
  };
  EXPECT_GT(largest_magnitude(force_in("spring")), 7000.0);
  EXPECT_LT(measure_error(force_in("adapter"), force_in("spring")).relative_rmse, 1e-6);
}

TEST_F(WithOpenSees, TheFibreFrameHasItsPeriodAndTakesEitherDamper) {
  const std::string folder = source_folder() / "examples/mr-fibre-frame";
  const auto seam = [&](const std::vector<std::string>& arguments) {
    const Outcome outcome = run_seam(arguments, scratch.path());
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
    return outcome.output;
  };
  // 2 pi sqrt(m h^3 / (24 E I)), with I = 25.45e-6 m4 for two IPE 180 without their fillets, is
  // 0.384 s.
  EXPECT_THAT(seam({"check", folder + "/experiment.toml"}), HasSubstr(" 0.384 "));

  // The weakest part of the training is enough for weak shaking.
  seam({"run", folder + "/training.toml", "--embedded", "--duration", "8", "--out", "training"});
  seam({"train", "training", "--model", "lssvm", "--out", "damper.model"});
  const auto force_with = [&](const std::string& damper, const std::string& run) {
    seam({"run", folder + "/experiment.toml", "--embedded", "--record", "ground.txt",
          "--record-units", "m/s2", "--record-step", "0.02", "--pga", "0.1", "--duration", "1",
          "--node", "damper=" + damper, "--out", run});
    return read_table(scratch / (run + "/response.csv")).at("damper_roof_ux_force_N").values;
  };
  const auto reference = force_with(folder + "/../mr-frame/damper.toml", "op-sp");
  EXPECT_GT(largest_magnitude(reference), 200.0);
  // The paper's model is off by 30 to 56 N.
  EXPECT_LT(measure_error(force_with("damper.model", "op-ls"), reference).rmse, 30.0);
}

TEST_F(WithOpenSees, TheDriverExamplePrintsTheSameTwice) {
  const Outcome outcome = run_readme("opensees-driver", scratch);
  ASSERT_EQ(outcome.status, 0) << outcome.errors;
  const std::string line = outcome.output.substr(0, outcome.output.find('\n') + 1);
  EXPECT_THAT(line, HasSubstr("Left column: peak 0.0"));
  EXPECT_EQ(outcome.output, line + line);
}

}  // namespace
}  // namespace seam::testing
