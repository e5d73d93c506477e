#include "console/report/result_table.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "console/report/page.hpp"
#include "tests/support/paths.hpp"

namespace seam::report {
namespace {

constexpr int rows = 100'000;

/// Rows of uneven length, over many of the pieces that are read side by side, with one spike.
std::string long_table() {
  std::string text = "time_s,skipped_m,wanted_N\n";
  for (int i = 0; i < rows; ++i)
    text += fmt::format("{},{},{}\n", i, i % 977 / 8.0, i == 54'321 ? -999 : i % 100);
  return text + "100000,1,12";
}

TEST(ResultTable, ReadsEachWholeRowOnceAndInOrder) {
  const testing::Scratch scratch;
  const ResultTable table(scratch.write("t.csv", long_table()));
  const auto columns = table.read({0, 2});

  ASSERT_EQ(columns[0].size(), rows);
  for (int i = 0; i < rows; ++i) ASSERT_EQ(columns[0][i], i);
  EXPECT_EQ(columns[1].back(), 99.0);
  EXPECT_EQ(table.peaks().at(1).time, 54'321.0);
}

TEST(ResultTable, FindsAFewColumnsInRowsThatAreLongerThanAPiece) {
  const testing::Scratch scratch;
  constexpr std::size_t width = 30'000;
  std::string text = "time_s";
  for (std::size_t column = 1; column < width; ++column) text += ",a";
  for (std::size_t row = 0; row < 5; ++row) {
    for (std::size_t column = 0; column < width; ++column)
      text += fmt::format("{}{:.{}f}", column == 0 ? '\n' : ',', double(row * width + column),
                          column % 40);
  }
  const std::vector<std::size_t> places = {0, 129, 130, 130, 17'001, width - 1};
  const auto columns = ResultTable(scratch.write("t.csv", text + "\n")).read(places);

  for (std::size_t i = 0; i < places.size(); ++i) {
    ASSERT_EQ(columns[i].size(), 5U);
    for (std::size_t row = 0; row < 5; ++row) EXPECT_EQ(columns[i][row], row * width + places[i]);
  }
}

TEST(ResultTable, HandsOnALongTableInBatchesWhoseCurveKeepsItsPeak) {
  const testing::Scratch scratch;
  constexpr int many = 1'500'000;
  std::string text = "time_s,force_N\n";
  for (int i = 0; i < many; ++i) text += fmt::format("{},{}\n", i, i == 1'234'567 ? -999 : i % 100);
  const ResultTable table(scratch.write("t.csv", text));

  LongCurve curve;
  std::size_t seen = 0;
  for_each_batch(table.batches({0, 1}), [&](const Batch& batch) {
    EXPECT_LT(batch.rows(), many);
    EXPECT_EQ(batch.columns[0][0], seen);
    seen += batch.rows();
    curve.extend(Shape::wide, batch.columns[0], batch.columns[1], batch.share);
  });

  EXPECT_EQ(seen, many);
  EXPECT_TRUE(curve.is_thinned && std::ranges::is_sorted(curve.kept.x));
  EXPECT_LT(curve.kept.x.size(), 30'000U);
  EXPECT_EQ(std::ranges::min(curve.kept.y), -999.0);
}

}  // namespace
}  // namespace seam::report
