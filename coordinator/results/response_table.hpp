#pragma once

#include <filesystem>

#include "coordinator/results/envelope.hpp"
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
  std::size_t columns() const { return envelope_.row().size(); }
  std::vector<Peak> peaks() && { return std::move(envelope_).peaks(); }

 private:
  Envelope envelope_;
  std::vector<std::size_t> chosen_;
  std::int64_t every_;
  TableWriter table_;
  BackgroundWriter writer_;
};

}  // namespace seam
