#include "core/files/cells.hpp"
#include "core/files/line_reader.hpp"
#include "core/files/table.hpp"
#include "core/signals/record.hpp"
#include "core/signals/sampling.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/paths.hpp"

namespace seam::testing {
namespace {

struct IndexedRecord {
  std::filesystem::path file;
  RecordOptions options;
  double points;
  double pga;
};

std::vector<IndexedRecord> read_index() {
  LineReader lines(data_folder() / "records/index.csv");
  lines.next();
  std::vector<IndexedRecord> records;
  std::vector<std::string_view> cells;
  while (const auto line = lines.next()) {
    split_cells(*line, ',', cells);
    RecordOptions options{.step = parse_number(cells[5])};
    if (parse_unit(cells[6])) options.units = cells[6];
    if (!cells[1].empty()) options.channel = std::stoi(std::string(cells[1]));
    records.push_back({data_folder() / "records" / cells[0], options, *parse_number(cells[4]),
                       *parse_number(cells[7])});
  }
  return records;
}

TEST(RealRecords, EveryChannelEqualsTheIndex) {
  SEAM_REQUIRE_DATA();
  const std::vector<IndexedRecord> index = read_index();
  ASSERT_GT(index.size(), 80);
  for (const IndexedRecord& expected : index) {
    SCOPED_TRACE(expected.file);
    // A published format must need no help.
    const Record record =
        read_record(expected.file, has_record_format(expected.file)
                                       ? RecordOptions{.channel = expected.options.channel}
                                       : expected.options);
    EXPECT_EQ(record.acceleration.size(), expected.points);
    EXPECT_EQ(record.step, *expected.options.step);
    EXPECT_NEAR(record.peak() / expected.pga, 1.0, 1e-5);  // The index has six digits.
  }
}

TEST(RealRecords, APublishedFormatCutShortIsRefused) {
  SEAM_REQUIRE_DATA();
  const Scratch scratch;
  for (const char* name : {"peer_at2/I-ELC180.AT2", "knet/AOM0011801241951.EW", "smc/0111a.smc",
                           "csmip_cosmos/ce36456p_CE36456.V2",
                           "csmip_cosmos/us1000hyfh_akbmrp_AKBMR--n.1000hyfh.BNZ.--.acc.V2c",
                           "esm/HI.ARS1..HNE.D.20190728.160908.C.ACC.ASC"}) {
    const std::string text = read_text(data_folder() / "records" / name);
    const std::size_t closing_line = std::min(text.rfind("End-of-data"), text.rfind("/&"));
    const std::size_t last_digit = text.find_last_of("0123456789", closing_line);
    for (const std::size_t kept : {std::size_t{700}, text.size() / 2, last_digit}) {
      const std::string file = scratch.write("cut", text.substr(0, kept));
      EXPECT_THAT(message_of([&] { read_record(file, {.channel = 1}); }), HasSubstr("cut short"))
          << name << " cut at " << kept;
    }
  }
}

TEST(RealTables, EverySpecimenAndReferenceHasItsRowsAndUnits) {
  SEAM_REQUIRE_DATA();
  for (const char* folder : {"specimens", "reference"}) {
    for (const auto& entry :
         std::filesystem::recursive_directory_iterator(data_folder() / folder)) {
      if (entry.path().extension() != ".csv") continue;
      SCOPED_TRACE(entry.path());
      const Table table = read_table(entry.path());
      const std::string text = read_text(entry.path());
      EXPECT_EQ(table.rows(), std::count(text.begin(), text.end(), '\n') - 1);
      for (const Column& column : table.columns)
        EXPECT_EQ(column.unit.has_value(), column.name != "step");
      if (table.time() != nullptr) {
        EXPECT_TRUE(sampling_of(table, *table.time()).uneven_times.empty());
      }
    }
  }
}

}  // namespace
}  // namespace seam::testing
