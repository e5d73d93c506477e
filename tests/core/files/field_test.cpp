#include "core/files/field.hpp"

#include "tests/support/errors.hpp"
#include "tests/support/paths.hpp"

namespace seam::testing {
namespace {

Field parse(std::string_view text) { return Field::read(Scratch().write("a.toml", text)); }

TEST(Field, ConvertsTheFilesUnitsAndDerivesMass) {
  const Field file = parse("units = { length = 'in', force = 'kip' }\nk = 2\nm = 1");
  // 1 kip/in = 175126.835 N/m, and so 1 kip s2/in = 175126.835 kg.
  EXPECT_NEAR(file.at("k").number(dimension::force / dimension::length), 350253.67, 0.01);
  EXPECT_NEAR(file.at("m").number(dimension::mass), 175126.835, 0.001);
}

TEST(Field, NamesTheLineAndTheNearestKey) {
  EXPECT_THAT(message_of([] {
                parse("\n\nstifness = 1").allow_keys({"mass", "stiffness"});
              }),
              AllOf(HasSubstr("a.toml:3"), HasSubstr("'stifness'"), HasSubstr("'stiffness'")));
}

TEST(Field, QuotesABadValue) {
  EXPECT_THAT(message_of([] { parse("mass = -2.5").at("mass").positive(); }),
              HasSubstr("a.toml:1: mass is -2.5; expected a number above 0"));
  EXPECT_THAT(message_of([] { parse("mass = nan").at("mass").number(); }), HasSubstr("finite"));
}

TEST(Field, ReadsAFileSavedOnWindowsInAnyLetterCase) {
  const Field file = parse("\xEF\xBB\xBFMass = 3\r\nDOFs = ['UX', 'rz']\r\n");
  EXPECT_EQ(file.at("mass").number(), 3.0);
  EXPECT_EQ(file.at("dofs").dofs(), (std::vector{Dof::ux, Dof::rz}));
}

TEST(Field, RefusesEndlessNesting) {
  std::string key = "a";
  for (int i = 0; i < 100000; ++i) key += ".a";
  EXPECT_THAT(message_of([&] { parse(key + " = 1"); }), HasSubstr("nest"));
  EXPECT_THAT(message_of([] { parse("a = " + std::string(100000, '[')); }), HasSubstr("depth"));
}

TEST(Field, RefusesANameThatASpreadsheetWouldRun) {
  EXPECT_THAT(message_of([] { parse("name = '=1+1'").at("name").name(); }), HasSubstr("letters"));
}

}  // namespace
}  // namespace seam::testing
