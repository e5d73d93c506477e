// Tables as loggers, spreadsheets and Fortran programs write them.

#include <cmath>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "core/files/table.hpp"
#include "core/files/utf8.hpp"
#include "core/names.hpp"
#include "core/signals/record.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/paths.hpp"

namespace seam::testing {
namespace {

using ::testing::DoubleEq;
using ::testing::ElementsAre;

Table parse(std::string_view text) { return read_table(Scratch().write("test.dat", text)); }
std::string refusal_of(std::string_view text) {
  return message_of([&] { parse(text); });
}

std::string bytes_of(std::u16string_view text, bool is_big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(is_big_endian ? unit >> 8 : unit);
    bytes += static_cast<char>(is_big_endian ? unit : unit >> 8);
  }
  return bytes;
}

TEST(LabFiles, EachGivesTheCleanFilesNumbers) {
  const std::string rows = "0\t1.5\n0.01\t-2.25\n0.02\t3\n";
  const std::string block = "\nData Acquisition\t\tTime:\t{}\tSec\nTime\tForce\nSec\tkN\n";
  const std::u16string unicode =
      u"\uFEFFPrüfung\r\nt (µs)\tForce (kN)\r\n0\t1,5\r\n1e4\t-2,25\r\n2e4\t3\r\n";
  for (const std::string& text : std::vector<std::string>{
           bytes_of(unicode, false),
           bytes_of(unicode, true),
           "Time;Force\n\xB5s;kN\n0;1,5\n10000;-2,25\n20000;3\n",
           "Time（sec.）\tForce <kN>\n" + rows,
           "\"Time\n(s)\"\t\"Force\n(kN)\"\n" + rows,
           "s\tkN\nTime\tForce\n" + rows,
           "Time\tForce\ns\tkN\n3 May\nCH1\tCH2\n\n" + rows,
           "Time (s)\tForce (kN)\n# started\n(zeroed before the test)\n" + rows,
           "Time (s)\tForce (kN)\n" + rows + "\nMax\t3\n",
           "time_s,force_kN\n0,1.5\n0.01,-2.25,,first crack\n\xEF\xBB\xBFtime_s,force_kN\n0.02,3\n",
           "LabVIEW Measurement\t\nTime\t10:11:12\nSamples\t3\t\nY_Unit_Label\tkN\t\nX_Dimension\t"
           "Time\t\nDelta_X\t0.01\t\n***End_of_Header***\t\t\nX_Value\tForce\tComment\n" +
               rows,
           fmt::format(fmt::runtime(block + "0\t1.5\n0.01\t-2.25\n" + block + "0.02\t3\n"), 1, 2),
           "\"time_s\" \"force_kN\"\n\"1\" 0 1.5\n\"2\" 0.01 -2.25\n\"3\" 0.02 3\n",
           "\"\";\"time_s\";\"force_kN\"\n\"4\";0;1,5\n\"6\";0,01;-2,25\n\"8\";0,02;3\n",
           "'Time (s)' 'Force (kN)'\n0 1.5\n0.01 -2.25\n0.02 3\n",
           "time_s force_kN # names\n0 1.5 # run 3\n0.01 -2.25 # 2\n0.02 3#end",
           "time_s,force_kN\n0,1.5 # start, 3\n0.01,-2.25\n0.02,3 # see \"A\n",
           std::string("time_s,note,force_kN\n0,\"first\ncrack\",1.5\n0.01,,-2.25\n") +
               "0.02,\"a 2\"\"\n\ncrack\",3\n",
           "t(s) force(N)\n 1.0000-100 1500.00\n 1.0000D-02-2250.00\n 2.0000D-02 3000.00\n",
       }) {
    SCOPED_TRACE(text);
    const Table table = parse(text);
    ASSERT_NE(table.time(), nullptr);
    EXPECT_THAT(table.in_si(*table.time(), dimension::time),
                ElementsAre(::testing::DoubleNear(0.0, 1e-99), DoubleEq(0.01), DoubleEq(0.02)));
    EXPECT_THAT(table.in_si(table.at("force"), dimension::force),
                ElementsAre(1500.0, -2250.0, 3000.0));
  }
}

TEST(LabFiles, RowNumbersAreLeftOutUnlessTheyShowAGap) {
  const auto names_in = [](std::string_view text) { return names_of(parse(text).columns); };
  EXPECT_THAT(names_in("\"acc_g\"\n\"1\" 0.5\n\"2\" 0.25\n"), ElementsAre("acc"));
  EXPECT_THAT(names_in(",acc_g\n0,0.5\n1,0.25\n2,1\n"), ElementsAre("acc"));
  EXPECT_THAT(names_in(",acc_g\n0,0.5\n1,0.25\n3,1\n"), ElementsAre("column1", "acc"));
  EXPECT_THAT(names_in(",acc_g\n0,0.5\n0.5,0.25\n1,1\n"), ElementsAre("column1", "acc"));
  // Without R's quotes, the name that is missing could as well be the last.
  EXPECT_THAT(refusal_of("time_s force_kN\n1 0 1.5\n2 0.01 2.5\n"), HasSubstr("numbers the rows"));
}

TEST(LabFiles, NeitherAQuoteNorACommentHidesAValue) {
  EXPECT_THAT(refusal_of("t,x,note\n0,1,\"\n1,2,\"\n2,3,\n"), HasSubstr(":2: a quote opens"));
  EXPECT_THAT(refusal_of("t,x,note\n0,1,\n1,2,\"cut\n"), HasSubstr("the file ends"));
  EXPECT_EQ(parse("t,x,note\n0,1,gap 2\"\n1,2,gap 3\"\n").rows(), 2);
  EXPECT_THAT(refusal_of("t x\n0 1\n1 1.#INF\n2 1\n"), HasSubstr("'1.#INF'"));
  EXPECT_THAT(refusal_of("0.02 # step\n1.5\n2.5\n3.5\n"), HasSubstr("a note or the first row"));
}

TEST(LabFiles, AColumnOfNegativesInBracketsIsNotTakenForText) {
  EXPECT_THAT(refusal_of("t,x,f\n0,0,0\n1,1,(0.5)\n2,2,(1.5)\n"), HasSubstr("'(0.5)'"));
}

TEST(LabFiles, Utf16IsReadAcrossBlocks) {
  std::u16string text = u"\uFEFFx\t名前\n";
  for (int i = 0; i < 30'000; ++i) text += u"12.5\t試験試験試験\n";
  EXPECT_EQ(parse(bytes_of(text, false)).at("x").values, std::vector(30'000, 12.5));
}

TEST(LabFiles, FullFieldsArePartedWhereTheOtherRowsEnd) {
  // F5.2 and F7.3: the last row could as well be two fields of six.
  const Table table = parse(" 0.06  1.000\n 0.07 20.000\n 0.08110.118\n");
  EXPECT_THAT(table.columns.at(0).values, ElementsAre(0.06, 0.07, 0.08));
  EXPECT_THAT(table.columns.at(1).values, ElementsAre(1.0, 20.0, 110.118));
  EXPECT_THAT(refusal_of("1 2 3\n1 2 3\n10 20\n1 2 3\n"), HasSubstr(":3: the row has 2"));
}

TEST(LabFiles, TheLastRowMayEndInARemark) {
  std::string text;
  for (int i = 0; i < 40; ++i) text += "1.5,2.25\n";
  EXPECT_EQ(parse(text + "1.5,2.25" + std::string(200, ',') + "end").rows(), 41);
}

TEST(LabFiles, AFaultyFirstRowIsNoHeader) {
  EXPECT_THAT(refusal_of("t,x,y\n0,OVER,OVER\n1,1,1\n2,1,1\n"), HasSubstr(":2: 'x' is 'OVER'"));
  EXPECT_THAT(refusal_of("t x y\n0 OVER OVER\n1 1 1\n2 1 1\n"), HasSubstr(":2: 'x' is 'OVER'"));
  EXPECT_EQ(parse("3 columns follow\n1 1 1\n2 1 1\n").rows(), 2);
}

TEST(LabFiles, AHeaderThatComesAgainWithOtherUnitsIsRefused) {
  EXPECT_THAT(refusal_of("t,x\ns,mm\n0,1\n1,1\nt,x\ns,m\n2,1\n"), HasSubstr(":6: 's,m'"));
}

TEST(LabFiles, ThousandsSeparatorsAreNotTakenForDecimalMarks) {
  std::string grouped = "force_N\tx\n";
  std::string decimal = grouped;
  for (int i = 0; i < 60; ++i) {
    const int force = 321 + 407 * i;
    decimal += fmt::format("{}.{:03}\t0\n", force / 1000 + 1, force % 1000);
    grouped += force < 1000 ? fmt::format("{}\t0\n", force)
                            : fmt::format("{},{:03}\t0\n", force / 1000, force % 1000);
  }
  EXPECT_THAT(refusal_of(grouped), HasSubstr("thousands separators"));
  EXPECT_EQ(parse(decimal).columns[0].values[0], 1.321);
}

TEST(LabFiles, AnEmptyRowIsRefusedWhereRowsTellTheTime) {
  const auto read = [](std::string_view text) {
    return read_record(Scratch().write("record.csv", text), {.step = 0.01, .channel = 1});
  };
  EXPECT_THAT(message_of([&] { read("x_g,y_g\n1,2\n,\n3,1\n"); }), HasSubstr(":3: the cells"));
  EXPECT_EQ(read("x_g,y_g\n,\n1,2\n3,1\n,\n").acceleration.size(), 2);
}

TEST(LabFiles, PastALimitTheRefusalNamesIt) {
  std::string row;
  for (int i = 0; i <= 1'000'000; ++i) row += "1,";
  EXPECT_THAT(refusal_of(row), HasSubstr("limit of 1000000 columns"));
  const std::string endless = "EVENT_NAME: A" + std::string(2000, '\n');
  EXPECT_THAT(message_of([&] { read_record(Scratch().write("a", endless), {}); }),
              HasSubstr("limit of 1000 lines"));
  EXPECT_THAT(message_of([] { read_table("/dev/zero"); }), HasSubstr("a pipe or a device"));
}

TEST(Utf8, WhatIsNoCharacterBecomesAQuestionMark) {
  EXPECT_EQ(to_utf8("Pr\xFC"
                    "fung µm \xC2"),
            "Pr?fung µm ?");
}

}  // namespace
}  // namespace seam::testing
