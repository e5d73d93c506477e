#include "coordinator/results/journal_writer.hpp"

namespace seam {
namespace {

JournalHeader make_header(const Structure& structure, const std::string& run_id) {
  const Experiment& experiment = structure.experiment();
  JournalHeader header{run_id, experiment.analysis.step};
  for (const Assembly::Member& member : structure.assembly().members()) {
    header.substructures.push_back(
        {member.part.name, member.part.substructure->describe(),
         experiment.substructures[header.substructures.size()].specimen,
         member.was_probed ? member.declared.in_slow_motion().stiffness : SparseMatrix()});
  }
  return header;
}

}  // namespace

JournalWriter::JournalWriter(const std::filesystem::path& folder, const Structure& structure,
                             const std::string& run_id)
    : header_(make_header(structure, run_id)),
      file_(folder / journal_file_name),
      writer_(journal_row_width(header_), [this](std::span<const double> rows) {
        encode_journal_block(rows, frame_);
        file_.append(frame_);
      }) {
  file_.append(encode_journal_start(header_));
}

void JournalWriter::observe(const Step& step) {
  double* cell = writer_.next_row();
  *cell++ = step.stage;
  *cell++ = static_cast<double>(step.number);
  *cell++ = step.loading.command.time;
  const JournalHeader::Entry* entry = header_.substructures.data();
  for (const Assembly::Member& member : step.assembly.members()) {
    visit_exchange((entry++)->description, member.command, *member.answer, member.committed,
                   [&](std::span<const double> values) {
                     for (const double value : values) *cell++ = value;
                   });
  }
  writer_.publish();
}

}  // namespace seam
