#include "surrogate/recording.hpp"

#include "core/names.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/paths.hpp"

namespace seam::testing {
namespace {

using ::testing::ElementsAre;

Recording read(const std::string& text, const DataOptions& options = {},
               const ModelLayout* wanted = nullptr) {
  const Scratch scratch;
  return read_recording(scratch.write("test.csv", text), options, wanted);
}

const std::string lab_file =
    "Time (s),Command (mm),Disp (mm),Current (A),Load (kN)\n"
    "0,0,0,1,0\n0.5,9,1,1,2\n1,9,4,1,3\n1.5,9,9,1,4\n";

TEST(Recording, FindsALabsColumnsByTheirUnitsAndDerivesTheVelocity) {
  const Recording recording = read(lab_file);
  EXPECT_EQ(summarise(recording.layout), "Disp (m), Current (A) -> Load (N)");
  EXPECT_EQ(recording.step, 0.5);
  EXPECT_EQ(recording.outputs, (Vector{0, 2000, 3000, 4000}));
  // u = 4 t^2 mm, whose central difference is exact.
  const double* at_one_second = &recording.readings[2 * recording.layout.reading_size()];
  EXPECT_DOUBLE_EQ(at_one_second[0], 0.004);
  EXPECT_DOUBLE_EQ(at_one_second[1], 0.008);
  EXPECT_EQ(at_one_second[3], 1.0);
}

TEST(Recording, MatchesAModelWhateverTheNamesOrderAndUnits) {
  const ModelLayout wanted = read(lab_file).layout;
  const Recording other = read("force_N,amps_mA,x_cm,t\n5,500,1,0\n6,500,2,1\n", {}, &wanted);
  EXPECT_EQ(other.readings[0], 0.01);
  EXPECT_EQ(other.readings[3], 0.5);
  EXPECT_THAT(message_of([&] { read("t,x_mm,force_N\n0,1,2\n1,2,3\n", {}, &wanted); }),
              AllOf(HasSubstr("holds x (m) -> force (N)"), HasSubstr("Current (A)")));
}

TEST(Recording, HasADisplacementOnlyIfItsModelHas) {
  const std::string with = "t,x_m,v_m_s,force_N\n0,3,1,5\n1,4,1,6\n";
  const std::string without = "t,v_m_s,force_N\n0,1,5\n1,1,6\n";
  const ModelLayout takes_it = read(with).layout;
  EXPECT_THAT(message_of([&] { read(without, {}, &takes_it); }),
              HasSubstr("no displacement; expected one such as 'x'"));
  const ModelLayout lacks_it = read(without).layout;
  EXPECT_EQ(read(with, {{"x", "v"}}, &lacks_it).readings, read(without).readings);
}

TEST(Recording, KeepsAConstantCurrentThatTheInputsLeaveOut) {
  EXPECT_EQ(summarise(read(lab_file, {{"disp"}}).layout), "Disp (m), Current (A) -> Load (N)");
}

TEST(Recording, RefusesTooManyForcesBeforePairingThem) {
  std::string header;
  std::string row;
  for (int i = 0; i < 5000; ++i) {
    header += "u" + std::to_string(i) + "_mm,f" + std::to_string(i) + "_N,";
    row += "1,2,";
  }
  EXPECT_THAT(message_of([&] { read(header + "\n" + row + "\n"); }), HasSubstr("limit is 12"));
}

TEST(Recording, NeverGuessesAUnit) {
  const std::string bare = "time,x,f\n0,1,2\n1,2,3\n";
  EXPECT_THAT(message_of([&] { read(bare); }), HasSubstr("--units"));
  EXPECT_THAT(message_of([&] { read(bare, {{"x"}, {"f"}, {"x=mm"}}); }), HasSubstr("\"f=UNIT\""));
  EXPECT_EQ(read(bare, {.units = {"x=mm", "f=kN"}}).outputs[0], 2000.0);
  EXPECT_THAT(message_of([&] { read(lab_file, {.units = {"Load=N"}}); }), HasSubstr("Load (kN)"));
}

TEST(Recording, MustBeToldWhatAnAccelerationIs) {
  const std::string table = "t,x_mm,acceleration_g,force_N\n0,1,1,2\n1,2,1,3\n";
  EXPECT_THAT(message_of([&] { read(table); }), HasSubstr("--motion base"));
  EXPECT_EQ(read(table, {.base_motion = true}).readings,
            (Vector{0, 0, 0, 9.80665, 0, 0, 0, 9.80665}));
  EXPECT_FALSE(read(table, {.base_motion = false}).layout.base_motion);
  EXPECT_TRUE(read("t,base_acceleration_g,force_N\n0,1,2\n1,1,3\n").layout.base_motion);
}

TEST(Recording, RefusesToChooseBetweenTwoDisplacements) {
  const std::string table = "t,lvdt_mm,stroke_mm,force_N\n0,1,1,2\n1,2,1,3\n";
  EXPECT_THAT(message_of([&] { read(table); }), HasSubstr("--inputs"));
  EXPECT_EQ(summarise(read(table, {{"stroke"}}).layout), "stroke (m) -> force (N)");
}

TEST(Recording, TakesPointsAndDofsFromTheNames) {
  const std::vector<Point> points =
      read(
          "t,top_uy_displacement_m,top_rx_displacement_rad,top_uy_force_N,top_rx_moment_N_m\n"
          "0,0,0,0,0\n1,1,1,1,1\n")
          .layout.points;
  ASSERT_EQ(points.size(), 1);
  EXPECT_EQ(points[0].name, "top");
  EXPECT_EQ(points[0].dofs, (std::vector{Dof::uy, Dof::rx}));
}

TEST(Recording, PairsEachMotionWithItsForceByNameAndUnit) {
  const auto paired = [](const std::string& header, const DataOptions& options = {}) {
    return names_of(read(header + "\n0,0,0,0\n1,1,1,1\n", options).layout.outputs);
  };
  EXPECT_THAT(paired("top_ux_u_m,top_uy_u_m,top_uy_force_N,top_ux_force_N"),
              ElementsAre("top_ux_force", "top_uy_force"));
  EXPECT_THAT(paired("dx_mm,dy_mm,Fy_kN,Fx_kN"), ElementsAre("Fx", "Fy"));
  EXPECT_THAT(paired("left_u_m,right_u_m,right_f_N,left_f_N"), ElementsAre("left_f", "right_f"));
  EXPECT_THAT(paired("disp_mm,turn_mrad,moment_kNm,shear_kN"), ElementsAre("shear", "moment"));
  EXPECT_THAT(paired("ch1_mm,ch2_mm,ch4_kN,ch3_kN"), ElementsAre("ch4", "ch3"));
  const std::string unclear = "lvdt2_mm,lvdt3_mm,cell1_kN,cell2_kN";
  EXPECT_THAT(message_of([&] { paired(unclear); }), HasSubstr("in the same order"));
  EXPECT_THAT(paired(unclear, {{"lvdt2", "lvdt3"}, {"cell1", "cell2"}}),
              ElementsAre("cell1", "cell2"));
}

TEST(Recording, OfASlowTestWhoseVelocityIsAlwaysZeroHasNoTime) {
  EXPECT_FALSE(read("t,x_mm,v_m_s,force_N\n0,0,0,0\n1,2,0,3\n").layout.has_time);
  EXPECT_TRUE(read("t,x_mm,v_m_s,force_N\n0,0,0,0\n1,2,1,3\n").layout.has_time);
}

TEST(Recording, OfStressAndStrainHasNoTimeAndIsNoNode) {
  const ModelLayout layout = read("step,strain_mm_per_mm,stress_MPa\n0,0,0\n1,0.001,200\n").layout;
  EXPECT_FALSE(layout.has_time);
  EXPECT_TRUE(layout.points.empty());
}

}  // namespace
}  // namespace seam::testing
