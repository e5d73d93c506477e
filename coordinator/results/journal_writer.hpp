#pragma once

#include <filesystem>
#include <string>

#include "coordinator/observer.hpp"
#include "coordinator/structure.hpp"
#include "core/files/append_file.hpp"
#include "core/files/background_writer.hpp"
#include "proto/journal_format.hpp"

namespace seam {

/// Writes the run's journal (proto/seam/v1/journal.proto).
class JournalWriter final : public Observer {
 public:
  JournalWriter(const std::filesystem::path& folder, const Structure& structure,
                const std::string& run_id);

  void observe(const Step& step) override;
  void finish() override { writer_.finish(); }

 private:
  JournalHeader header_;
  AppendFile file_;
  std::string frame_;
  BackgroundWriter writer_;
};

}  // namespace seam
