#pragma once

#include <filesystem>

#include "coordinator/results/columns.hpp"
#include "coordinator/results/summary.hpp"
#include "core/files/background_writer.hpp"
#include "core/files/table_writer.hpp"

namespace seam {

/// Writes the steps of one kind of stage, to response.csv or static.csv. Whichever rows and columns
/// `choice` keeps, the peaks come from all of them.
class ResponseTable final : public Observer {
 public:
  ResponseTable(const std::filesystem::path& folder, const Structure& structure, Stage stage,
                const OutputChoice& choice);

  void observe(const Step& step) override;
  void finish() override { writer_.finish(); }
  std::vector<Peak> peaks() const;

 private:
  bool is_dynamic_;
  Columns columns_;
  std::vector<std::size_t> chosen_;
  std::int64_t every_;
  Vector row_;
  Vector peak_values_;
  Vector peak_times_;
  TableWriter table_;
  BackgroundWriter writer_;
};

}  // namespace seam
