// Frames in the built-in solver against the same frames in OpenSees, both by the
// average-acceleration rule at one step. They then solve the same equations, and differ by their
// iterations' tolerances.

#include <cmath>
#include <cstdlib>
#include <sstream>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "core/files/table.hpp"
#include "core/signals/error_measures.hpp"
#include "tests/support/program.hpp"

namespace seam::testing {
namespace {

using Values = std::vector<double>;

constexpr std::string_view tcl_procedures = R"(
proc shake {} {
  timeSeries Path 9 -dt 0.01 -filePath shaking.txt
  pattern UniformExcitation 9 1 -accel 9
}
proc solve_by {kind} {
  constraints Transformation
  numberer RCM
  system BandGeneral
  test NormDispIncr 1e-13 200
  algorithm KrylovNewton
  analysis $kind
}
# Writes a row a step, with the value of each of the expressions.
proc record_steps {step expressions} {
  integrator Newmark 0.5 0.25
  solve_by Transient
  set out [open peer.txt w]
  for {set i 0} {$i < round(2.0 / $step)} {incr i} {
    if {[analyze 1 $step] != 0} { exit 1 }
    puts $out [lmap expression $expressions { expr $expression }]
  }
  close $out
}
)";

class Frames : public ::testing::Test {
 protected:
  void SetUp() override {
    SEAM_REQUIRE(std::getenv("SEAM_OPENSEES_DIR") != nullptr, "OpenSees (SEAM_OPENSEES_DIR)");
    std::string record;
    for (int i = 0; i <= 210; ++i) {
      record += fmt::format("{}\n", 5.0 * std::sin(0.11 * i) + 2.0 * std::sin(0.43 * i));
    }
    scratch_.write("shaking.txt", record);
  }

  void run_opensees(std::string_view script) {
    scratch_.write("model.tcl", std::string(tcl_procedures).append(script));
    const Outcome outcome =
        run_program({std::string(std::getenv("SEAM_OPENSEES_DIR")) + "/OpenSees", "model.tcl"},
                    scratch_.path());
    ASSERT_EQ(outcome.status, 0) << outcome.errors;
    ASSERT_TRUE(std::filesystem::exists(scratch_ / "peer.txt")) << outcome.errors;
    std::istringstream numbers(read_text(scratch_ / "peer.txt"));
    for (double value = 0.0; numbers >> value;) peer_.push_back(value);
  }

  /// The node's interface is the point `top`. `columns` are in the order of OpenSees' expressions.
  void expect_same(std::string_view node, std::string_view experiment,
                   const std::vector<std::string>& columns, double tolerance, double step = 0.01) {
    const bool is_reduced = node.starts_with("kind = 'reduced'");
    scratch_.write("frame.toml",
                   is_reduced ? node : fmt::format("inner_step = {}\n{}", step, node));
    if (!is_reduced) scratch_.write("whole.toml", read_text(scratch_ / "frame.toml"));
    scratch_.write(
        "experiment.toml",
        fmt::format("analysis = {{ integrator = 'newmark', step = {}, duration = 2 }}\n"
                    "substructure = {{ name = 'frame', points = 'top', file = 'frame.toml' }}\n{}",
                    step, experiment));
    std::filesystem::remove_all(scratch_ / "out");
    const Outcome outcome =
        run_seam({"run", "experiment.toml", "--embedded", "--out", "out"}, scratch_.path());
    ASSERT_EQ(outcome.status, 0) << outcome.errors;
    log_ = outcome.errors;
    const Table response = read_table(scratch_ / "out/response.csv");
    ASSERT_EQ(peer_.size(), columns.size() * (response.rows() - 1));
    for (std::size_t column = 0; column < columns.size(); ++column) {
      const Values& values = response.at(columns[column]).values;
      Values expected;
      for (std::size_t i = column; i < peer_.size(); i += columns.size())
        expected.push_back(peer_[i]);
      EXPECT_LT(measure_error(Values(values.begin() + 1, values.end()), expected).relative_rmse,
                tolerance)
          << columns[column];
    }
  }

  Scratch scratch_;
  Values peer_;
  std::string log_;
};

/// The last whole frame, reduced.
std::string reduced(double frequency) {
  return fmt::format("kind = 'reduced'\nmodel = 'whole.toml'\nfrequency = {}", frequency);
}

const std::string shaken =
    "ground_motion = { record = 'shaking.txt', units = 'm/s2', step = 0.01, direction = 'ux' }\n";
const std::string top_in_x = "point = { name = 'top', dofs = 'ux' }\n";

TEST_F(Frames, AGabledFrameWithHingesABraceAndPDeltaUnderGravity) {
  run_opensees(R"(
model basic -ndm 2 -ndf 3
foreach {n x y} {1 0 0  2 0 4  3 4 5  4 8 4  5 8 0  6 0 0  7 0 4  8 8 4} { node $n $x $y }
fix 1 1 1 1
fix 5 1 1 1
fix 6 1 1 0
geomTransf PDelta 1
geomTransf Linear 2
element elasticBeamColumn 1 6 7 0.01 2e11 2e-4 1
element elasticBeamColumn 2 5 8 0.01 2e11 2e-4 1
element elasticBeamColumn 3 2 3 0.008 2e11 3e-4 2
element elasticBeamColumn 4 3 4 0.008 2e11 3e-4 2
equalDOF 2 7 1 2
equalDOF 4 8 1 2
uniaxialMaterial Steel01 1 1.5e5 5e8 0.002
element zeroLength 5 1 6 -mat 1 -dir 6
element zeroLength 6 2 7 -mat 1 -dir 6
uniaxialMaterial Steel01 2 2.5e8 2e11 0.02
element truss 7 1 4 4e-4 2 -doRayleigh 1
rayleigh 0.3 0 0.002 0
set half [expr {30 * sqrt(17)}]
pattern Plain 1 Linear {
  foreach {n m} [list 2 [expr {2e4 + $half}] 3 [expr {1e4 + 2 * $half}] 4 [expr {2e4 + $half}]] {
    mass $n $m $m 0
    load $n 0 [expr {-9.80665 * $m}] 0
  }
}
integrator LoadControl 0.1
solve_by Static
analyze 10
loadConst -time 0
wipeAnalysis
shake
record_steps 0.01 {{[nodeDisp 2 1]} {[nodeDisp 3 2]} {[basicForce 7]} {[lindex [eleForce 1] 2]} {-[nodeDisp 6 3]}}
)");
  expect_same(R"(
kind = "structure"
dofs = ["ux", "uy", "rz"]
interface = { point = "top", dofs = "ux" }
rayleigh = { mass_factor = 0.3, stiffness_factor = 0.002 }
point = [
  { name = "a", at = [0, 0], fixed = true },
  { name = "top", at = [0, 4], mass = 2e4 },
  { name = "ridge", at = [4, 5], mass = 1e4 },
  { name = "eave", at = [8, 4], mass = { ux = 2e4, uy = 2e4 } },
  { name = "b", at = [8, 0], fixed = ["ux", "uy", "rz"] },
]
beam = [
  { name = "post", between = ["a", "top"], section = "column", hinge = "plastic" },
  { between = ["b", "eave"], section = "column", hinge = "pin", hinged_ends = "second" },
  { between = ["top", "ridge"], section = "rafter" },
  { between = ["ridge", "eave"], section = "rafter" },
]
truss = { name = "brace", between = ["a", "eave"], modulus = 2e11, area = 4e-4, law = "bilinear", yield_force = 1e5, hardening = 0.02 }
output = { name = "sag", point = "ridge", dof = "uy" }
[section]
column = { modulus = 2e11, area = 0.01, inertia = 2e-4, p_delta = true }
rafter = { modulus = 2e11, area = 0.008, inertia_z = 3e-4, mass_per_length = 60 }
plastic = { law = "bilinear", stiffness = 5e8, yield_moment = 1.5e5, hardening = 0.002 }
)",
              shaken + top_in_x + "stage = { name = 'weight', gravity = '-y' }",
              {"top_ux_displacement_m", "frame_sag_m", "frame_brace_force_N",
               "frame_post_moment_z1_N_m", "frame_post_hinge_z1_rad"},
              1e-6);
}

const std::string space_frame_tcl = R"(
model basic -ndm 3 -ndf 6
geomTransf Linear 1 1 0 0
geomTransf Linear 2 0 0 1
geomTransf Linear 3 1 1 0
set beam {0.01 2e11 8e10 1e-5 3e-4 5e-5 2}
set tag 0
foreach {f z} {0 0 1 4 2 7 3 10} {
  foreach {i x} {0 0 1 5 2 11} {
    foreach {j y} {0 0 1 4} {
      set n [expr {100 * $f + 10 * $i + $j + 1}]
      node $n $x $y $z
      if {$f == 0} { fix $n 1 1 1 1 1 1; continue }
      mass $n 5e3 5e3 5e3 0 0 0
      if {$n != 122} { element elasticBeamColumn [incr tag] [expr {$n - 100}] $n 0.02 2e11 8e10 2e-4 2e-4 1e-4 1 }
      if {$i > 0} { element elasticBeamColumn [incr tag] [expr {$n - 10}] $n {*}$beam }
      if {$j > 0} { element elasticBeamColumn [incr tag] [expr {$n - 1}] $n {*}$beam }
    }
  }
}
element elasticBeamColumn 99 11 122 0.005 2e11 8e10 1e-5 8e-5 2e-5 3
rayleigh 0.3 0 0.002 0
)";

const std::string space_frame = R"(
kind = "structure"
dofs = ["ux", "uy", "uz", "rx", "ry", "rz"]
rayleigh = { mass_factor = 0.3, stiffness_factor = 0.002 }
section.column = { modulus = 2e11, shear_modulus = 8e10, area = 0.02, torsion = 2e-4, inertia_y = 2e-4, inertia_z = 1e-4 }
section.beam = { modulus = 2e11, shear_modulus = 8e10, area = 0.01, torsion = 1e-5, inertia_y = 3e-4, inertia_z = 5e-5 }
beam = { between = ["f0_x1_y0", "f1_x2_y1"], section = "beam", area = 0.005, inertia_y = 8e-5, inertia_z = 2e-5, local_z = [1, 1, 0] }
output = [
  { name = "across", point = "f3_x0_y1", dof = "uy" },
  { name = "drift", between = ["f1_x2_y1", "f2_x2_y1"], dof = "ux", quantity = "velocity" },
]
[grid]
bays_x = [5, 6]
bays_y = 4
storeys = [4, { count = 2, length = 3 }]
floor_mass = 3e4
columns = "column"
beams = "beam"
omit = [["f1_x2_y1", "f0_x2_y1"]]
)";

const std::string space_frame_steps =
    "shake\nrecord_steps 0.01 {{[nodeDisp 302 2]} {[nodeVel 222 1] - [nodeVel 122 1]}}\n";
const std::vector<std::string> space_frame_columns = {"frame_across_m", "frame_drift_m_s"};

TEST_F(Frames, AnIrregularSpaceFrameWholeAndReduced) {
  run_opensees(space_frame_tcl + space_frame_steps);
  const std::string node = "interface = { point = 'f3_x2_y0', dofs = 'ux' }\n" + space_frame;
  expect_same(node, shaken + top_in_x, space_frame_columns, 1e-8);
  expect_same(reduced(1e5), shaken + top_in_x, space_frame_columns, 1e-8);
  EXPECT_THAT(log_,
              ::testing::HasSubstr("the 53 modes"));  // Three at each joint, less the interface.
  expect_same(reduced(8), shaken + top_in_x, space_frame_columns, 1e-2);
}

TEST_F(Frames, ASpaceFrameWithRigidFloors) {
  run_opensees(space_frame_tcl + R"(
foreach {f z} {1 4 2 7 3 10} {
  node ${f}99 5.5 2 $z
  fix ${f}99 0 0 1 1 1 0
  rigidDiaphragm 3 ${f}99 ${f}01 ${f}02 ${f}11 ${f}12 ${f}21 ${f}22
}
)" + space_frame_steps);
  expect_same(
      "interface = { point = 'f3', dofs = ['ux', 'rz'] }\n" + space_frame + "rigid_floors = true",
      shaken + "point = { name = 'top', dofs = ['ux', 'rz'] }", space_frame_columns, 1e-8);
}

TEST_F(Frames, ASpaceTrussWithABoucWenBar) {
  run_opensees(R"(
model basic -ndm 3 -ndf 3
foreach {n x y z} {1 3 0 0  2 -2 2 0  3 -1 -3 0} { node $n $x $y $z; fix $n 1 1 1 }
node 4 0 0 4 -mass 2e4 2e4 2e4
uniaxialMaterial Elastic 1 2e11
uniaxialMaterial BoucWen 2 0.1 2e11 2 3e5 7e5 1 0 0 0
element truss 1 1 4 3e-4 2
element truss 2 2 4 5e-4 1
element truss 3 3 4 5e-4 1
shake
record_steps 0.0001 {{[nodeDisp 4 1]} {[basicForce 1]}}
)");
  // OpenSees integrates this law to the first order in the step, which explains the tolerance.
  expect_same(R"(
kind = "structure"
dofs = ["ux", "uy", "uz"]
interface = { point = "top", dofs = "ux" }
point = [
  { name = "a", at = [3, 0, 0], fixed = true },
  { name = "b", at = [-2, 2, 0], fixed = true },
  { name = "c", at = [-1, -3, 0], fixed = true },
  { name = "top", at = [0, 0, 4], mass = 2e4 },
]
section.bar = { modulus = 2e11, area = 5e-4 }
truss = [
  { name = "fuse", between = ["a", "top"], section = "bar", area = 3e-4, law = "bouc-wen", yield_displacement = 0.005, hardening = 0.1, beta = 0.3, gamma = 0.7 },
  { between = ["b", "top"], section = "bar" },
  { between = ["c", "top"], section = "bar" },
]
)",
              shaken + top_in_x, {"top_ux_displacement_m", "frame_fuse_force_N"}, 2e-3, 1e-4);
}

TEST_F(Frames, MatricesWithConsistentMassThatOpenSeesWrote) {
  run_opensees(R"(
model basic -ndm 2 -ndf 3
geomTransf Linear 1
node 1 0 0
fix 1 1 1 1
for {set n 2} {$n <= 7} {incr n} {
  node $n 0 [expr {3.0 * ($n - 1)}]
  element elasticBeamColumn $n [expr {$n - 1}] $n 0.05 2e11 4e-3 1 -mass 900 -cMass
}
rayleigh 0.3 0 0.002 0
foreach {name weights} {M {1 0 0} C {0 1 0} K {0 0 1}} {
  constraints Plain
  numberer Plain
  system FullGeneral
  algorithm Linear
  integrator GimmeMCK {*}$weights
  analysis Transient
  analyze 1 0
  set out [open $name.mtx w]
  puts $out "%%MatrixMarket matrix array real general\n18 18\n[join [printA -ret] \n]"
  close $out
  wipeAnalysis
}
timeSeries Path 1 -time {0 0.1 0.3 3} -values {0 1e4 -5e3 0}
pattern Plain 1 1 { load 7 1 0 0 }
record_steps 0.01 {{[nodeDisp 7 1]} {[nodeDisp 4 3]}}
)");
  scratch_.write("load.csv", "time_s,force_N\n0,0\n0.1,1e4\n0.3,-5e3\n3,0\n");
  const std::string node = R"(
kind = "matrices"
stiffness = "K.mtx"
damping = "C.mtx"
mass = "M.mtx"
dofs = ["ux", "uy", "rz"]
interface = { top = [16] }
output = { name = "tilt", row = 9 }
)";
  const std::string loaded = top_in_x + "load = { point = 'top', table = 'load.csv' }";
  const std::vector<std::string> columns = {"top_ux_displacement_m", "frame_tilt_rad"};
  expect_same(node, loaded, columns, 1e-6);
  expect_same(reduced(100), loaded, columns, 1e-4);
}

}  // namespace
}  // namespace seam::testing
