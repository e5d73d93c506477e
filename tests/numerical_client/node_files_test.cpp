#include <numbers>

#include <fmt/core.h>

#include "core/files/table.hpp"
#include "core/signals/error_measures.hpp"
#include "numerical_client/devices/clipped_optimal.hpp"
#include "numerical_client/files/matrix_market.hpp"
#include "tests/numerical_client/solver_support.hpp"
#include "tests/support/readme.hpp"

namespace seam::testing {
namespace {

struct Mistake {
  NodeReader read;
  std::string text;
  std::string message;
};

const std::string two_points =
    "dofs = ['ux', 'uy', 'rz']\ninterface = 'b'\n"
    "point = [{ name = 'a', at = [0, 0], fixed = true }, { name = 'b', at = [0, 3] }]\n";

TEST(NodeFiles, AMistakeIsNamedWithItsLineAndItsFix) {
  const std::vector<Mistake> mistakes = {
      {read_spring_node, "stifness = 1", ":1: unknown key 'stifness'"},
      {read_spring_node, "stiffness = -1", ":1: stiffness is -1; expected a number above 0"},
      {read_spring_node, "stiffness = 1\nyield_force = 2", ":2: yield_force has no effect"},
      {read_spring_node, "stiffness = 1\nlaw = 'bilinear'",
       ":2: a bilinear law needs either yield_force"},
      {read_spring_node, "stiffness = 1\nlaw = 'bilinear'\nyield_force = 1\nhardening = 2",
       ":4: hardening is 2"},
      {read_spring_node, "stiffness = 1\nlaw = 'bouc-wen'\nyield_force = 1\nbeta = -0.5",
       ":4: beta is -0.5"},
      {read_tuned_mass_node, "mass = 1\nstiffness = 1\ndamping_ratio = 5", "For 5%, write 0.05"},
      {read_shear_building_node, "stiffness = [1, 2]\nmass = [1, 2, 3]",
       "one for each of the 2 storeys"},
      {read_shear_building_node, "stiffness = 1", "needs 'storeys'"},
      {read_shear_building_node, "stiffness = [1, 2]\ninterface = 3", ":2: interface is 3"},
      {read_mr_damper_node, "\nc1a = 0", ":2: c1a is 0"},
      {read_structure_node,
       two_points + "spring = { between = ['a', 'c'], dof = 'ux', stiffness = 1 }",
       ":4: between: 'c' is unknown"},
      {read_structure_node, two_points + "spring = { between = ['a', 'b'], stiffness = 1 }",
       "needs the key 'dof'"},
      {read_structure_node, two_points + "beam = { between = ['a', 'b'], modulus = 1, area = 1 }",
       ":4: this beam, or its section, needs modulus and inertia"},
      {read_structure_node, two_points + "truss = { between = ['ground', 'b'], stiffness = 1 }",
       "'ground' has no coordinates"},
      {read_structure_node, two_points + "truss = { between = ['a', 'b'], section = 'x' }",
       "[section.NAME]"},
      {read_structure_node,
       two_points + "output = [{ name = 'x', point = 'b', dof = 'ux' },\n{ name = 'X', point = "
                    "'b', dof = 'uy' }]",
       ":5: name is"},
      {read_structure_node,
       "dofs = 'ux'\ninterface = 'a'\npoint = [{ name = 'b' }, { name = 'c' }]\nspring = { between "
       "= ['b', 'c'], stiffness = 1 }",
       "can still move"},
      {read_structure_node,
       "dofs = 'ux'\ninterface = 'a'\ngrid = { bays_x = { count = 999, length = 1 }, storeys = { "
       "count = 999, length = 1 } }",
       "1000000 joints"},
      {read_structure_node,
       "dofs = ['ux', 'uy', 'uz', 'rx', 'ry', 'rz']\ninterface = 'a'\n[grid]\nbays_x = { count = "
       "45, length = 1 }\nbays_y = { count = 45, length = 1 }\nstoreys = { count = 45, length = 1 "
       "}",
       "584016 DOFs, and 12696 in its smallest cross-section"},
  };
  for (const auto& [read, text, message] : mistakes) {
    EXPECT_THAT(refusal(read, text), AllOf(HasSubstr("node.toml:"), HasSubstr(message)));
  }
}

TEST(NodeFiles, ADampingRatioDoesNotDragOnWhatAStructureStandsOn) {
  const std::string storey = "storeys = 1\nmass = 100\nstiffness = 4e3\n";
  const std::string ratio = "rayleigh = { ratio = 0.05, periods = [1, 0.25] }\n";
  const auto drag = [&](const std::string& text) {
    return entry(Driven(read_shear_building_node, storey + text).declared.in_slow_motion().damping);
  };
  EXPECT_NEAR(drag(ratio + "interface = 0"), 0.0, 1e-9);
  EXPECT_NEAR(drag("rayleigh = { mass_factor = 0.5 }\ninterface = 0"), 50.0, 1e-9);
  EXPECT_THAT(refusal(read_shear_building_node, storey + ratio + "interface = [0, 1]"),
              HasSubstr("stiffness_factor = 0.003183 alone"));

  // The storey itself is damped as on the ground: by 2 ratio (w1 w2 m + k) / (w1 + w2).
  const double pi = std::numbers::pi;
  const std::string dashpot =
      fmt::format("damping = {}\n", 0.1 * (1600 * pi * pi + 4e3) / (10 * pi));
  Driven found(read_shear_building_node, storey + ratio + "interface = 0");
  Driven expected(read_shear_building_node, storey + dashpot + "interface = 0");
  for (int i = 0; i < 100; ++i) {
    for (Driven* driven : {&found, &expected}) driven->aim_at_sine(i, 0.05, 6.0);
    ASSERT_NEAR(found.take().force[0], expected.take().force[0], 1e-6);
  }
}

TEST(NodeFiles, AControllerMayHaveATitle) {
  const Scratch scratch;
  const auto file = scratch.write("node.toml", "title = 'LQR'\nvelocity_gain = 1\nmax_voltage = 2");
  EXPECT_EQ(read_clipped_optimal_node(Field::read(file))()->describe().kind, "clipped-optimal");
}

TEST(NodeFiles, AReductionThatWouldFillTheMemoryIsRefused) {
  std::string text =
      "kind = 'shear-building'\nstoreys = 50000\nstiffness = 1\nmass = 1\ninterface = [";
  for (int floor = 1; floor <= 2000; ++floor) text += fmt::format("{},", floor);
  const Scratch scratch;
  const std::string model = scratch.write("model.toml", text + "]");
  EXPECT_THAT(refusal(read_reduced_node, fmt::format("frequency = 1\nmodel = '{}'", model)),
              HasSubstr("over 100 million"));
}

TEST(NodeFiles, AModelThatYieldsIsNotReduced) {
  const Scratch scratch;
  const std::string model = scratch.write(
      "model.toml",
      "kind = 'shear-building'\nstiffness = [1, 1]\nlaw = 'bilinear'\nyield_force = 1");
  EXPECT_THAT(refusal(read_reduced_node, fmt::format("frequency = 1\nmodel = '{}'", model)),
              HasSubstr("it yields"));
}

SparseMatrix read_market(const std::string& text) {
  return read_matrix_market(Scratch().write("k.mtx", text));
}

TEST(MatrixMarket, ALastNumberThatLostItsEndIsRefused) {
  std::string text = "%%MatrixMarket matrix array real general\n4 4";
  for (int i = 0; i < 16; ++i) text += "\n3.168e+08";
  EXPECT_EQ(read_market(text).diagonal().back(), 3.168e8);
  text.pop_back();
  EXPECT_THAT(message_of([&] { read_market(text); }), HasSubstr("cut short"));
}

TEST(MatrixMarket, EachLayoutGivesTheSameMatrix) {
  for (const char* text :
       {"%%MatrixMarket matrix coordinate real general\n% K\n2 2 4\n1 1 4\n2 1 -1\n1 2 -1\n2 2 3\n",
        "\xEF\xBB\xBF%%matrixmarket MATRIX coordinate real Symmetric\r\n\r\n 2\t2 4\r\n1 1 "
        "1.5D0\r\n1 1 +2.5\r\n1 2 -1\r\n2 2 3",
        "%%MatrixMarket matrix array integer symmetric\n2 2\n4\n-1\n3\n",
        "%%MatrixMarket matrix array real general\n2 2\n4\n-1\n-1\n3\n\n"}) {
    const SparseMatrix matrix = read_market(text);
    EXPECT_EQ((Vector{entry(matrix, 0, 0), entry(matrix, 0, 1), entry(matrix, 1, 0),
                      entry(matrix, 1, 1)}),
              (Vector{4.0, -1.0, -1.0, 3.0}))
        << text;
  }
}

TEST(MatrixMarket, ADamagedFileIsRefusedAtItsLine) {
  const std::string banner = "%%MatrixMarket matrix coordinate real symmetric\n";
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"2 2 1\n1 1 1\n", ":1: the file starts with"},
           {"%%MatrixMarket matrix coordinate complex general\n", ":1: the file starts with"},
           {banner + "2 3 1\n", ":2: the matrix is 2 by 3"},
           {banner + "2 2 2\n1 1 1\n", "ends after 1 of its 2 entries"},
           {banner + "2 2 1\n1 1 1\n2 2 1\n", ":4: there are more entries"},
           {banner + "2 2 1\n0 1 1\n", ":3: the row is 0"},
           {banner + "2 2 1\n1 1 1,5\n", ":3: the line is"},
           {banner + "2 2 1\n1 1 nan\n", ":3: the line is"},
           {banner + "2 2 2\n1 2 1\n2 1 1\n", ":4: there are entries on both sides"}}) {
    const std::string& file = text;
    EXPECT_THAT(message_of([&] { read_market(file); }), HasSubstr(message));
  }
}

TEST(Matrices, AreConvertedFromTheirFilesUnits) {
  const Scratch scratch;
  const std::string file =
      scratch.write("k.mtx", "%%MatrixMarket matrix array real symmetric\n2 2\n4\n1\n3\n");
  const Driven node(
      read_matrices_node,
      fmt::format("units = {{ length = 'mm', force = 'kN', mass = 't' }}\nstiffness = '{0}'\n"
                  "mass = '{0}'\ndofs = ['ux', 'rz']\ninterface = {{ top = [2, 1] }}",
                  file));
  const SparseMatrix& stiffness = node.declared.step.stiffness;
  EXPECT_DOUBLE_EQ(entry(stiffness, 0, 0), 3.0);  // kN mm
  EXPECT_DOUBLE_EQ(entry(stiffness, 0, 1), 1e3);  // kN
  EXPECT_DOUBLE_EQ(entry(stiffness, 1, 1), 4e6);  // kN/mm
  EXPECT_DOUBLE_EQ(node.node->describe().own_mass[0], 4e3);
}

TEST(Tower, RunsAsItsReadmeSaysAndReducedIsWithinAHundredthOfWhole) {
  const Scratch scratch;
  const Outcome outcome = run_readme("tower", scratch);
  ASSERT_EQ(outcome.status, 0) << outcome.errors;
  EXPECT_THAT(read_text(scratch / "runs/tower/summary.json"), HasSubstr("modes_kept"));
  const Table reduced = read_table(scratch / "runs/tower/response.csv");
  const Table whole = read_table(scratch / "runs/tower-whole/response.csv");
  for (const char* column : {"roof_ux_displacement_m", "damper10_floor10_ux_force_N"}) {
    Vector start = reduced.at(column).values;
    start.resize(whole.rows());
    EXPECT_LT(measure_error(start, whole.at(column).values).relative_rmse, 0.01) << column;
  }
}

}  // namespace
}  // namespace seam::testing
