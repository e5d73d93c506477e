#include "core/units.hpp"

#include <gtest/gtest.h>

namespace seam::testing {
namespace {

void expect_unit(std::string_view text, double in_si, Dimension dimension) {
  const std::optional<Unit> unit = parse_unit(text);
  ASSERT_TRUE(unit) << text;
  // The factors are those of NIST SP 811, appendix B, which gives seven digits.
  EXPECT_NEAR(unit->in_si / in_si, 1.0, 1e-6) << text;
  EXPECT_EQ(unit->dimension, dimension) << text;
}

TEST(Units, ReadsEverySpellingOfAnAcceleration) {
  for (const char* text : {"m/s2", "m/s^2", "m/s²", "m_s2", "m/s/s", "m s-2", "m·s⁻²", "M/SEC**2",
                           "ms^-2", "m_per_s2", "m / s^2", "mps2"}) {
    expect_unit(text, 1.0, dimension::acceleration);
  }
  for (const char* text : {"gal", "Gal", "cm/sec/sec", "CM/SEC2", "cm/s^2"}) {
    expect_unit(text, 0.01, dimension::acceleration);
  }
  expect_unit("G", 9.80665, dimension::acceleration);
}

TEST(Units, ReadsCompoundAndCustomaryUnits) {
  expect_unit("kip-in", 112.9848, dimension::moment);
  expect_unit("kN*m", 1e3, dimension::moment);
  expect_unit("N_m", 1.0, dimension::moment);
  expect_unit("ksi", 6.894757e6, dimension::stress);
  expect_unit("N_mm2", 1e6, dimension::stress);
  expect_unit("lb", 4.448222, dimension::force);
  expect_unit("tonf", 9806.65, dimension::force);
  expect_unit("slug", 14.59390, dimension::mass);
  expect_unit("deg/s", 1.745329e-2, dimension::angle / dimension::time);
  expect_unit("kN s/mm", 1e6, dimension::force / dimension::velocity);
  expect_unit("mm_per_mm", 1.0, dimension::none);
  expect_unit("%", 0.01, dimension::none);
}

TEST(Units, HeedsLetterCaseWhereItCarriesTheMeaning) {
  expect_unit("mN", 1e-3, dimension::force);
  expect_unit("MN", 1e6, dimension::force);
  expect_unit("KN", 1e3, dimension::force);
  expect_unit("MM", 1e-3, dimension::length);
  expect_unit("ms", 1e-3, dimension::time);
  for (const char* text : {"mn", "Mm", "ton", "", "m/", "/s", "furlong", "m2s", "m/s22"}) {
    EXPECT_FALSE(parse_unit(text)) << text;
  }
}

TEST(Units, NamesSiUnitsSoThatTheyReadBack) {
  using namespace dimension;
  EXPECT_EQ(si_unit(acceleration), "m/s2");
  EXPECT_EQ(si_suffix(acceleration), "m_s2");
  EXPECT_EQ(si_suffix(moment), "N_m");
  EXPECT_EQ(si_unit(none), "");
  for (const Dimension each :
       {velocity, moment, stress, force / length, force / velocity, rotary_inertia, moment / angle,
        angle / dimension::time, voltage, none / dimension::time}) {
    expect_unit(si_unit(each), 1.0, each);
    expect_unit(si_suffix(each), 1.0, each);
  }
}

}  // namespace
}  // namespace seam::testing
