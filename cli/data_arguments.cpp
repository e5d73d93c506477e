#include "cli/data_arguments.hpp"

#include <sstream>

#include "core/error.hpp"
#include "core/files/cells.hpp"
#include "core/names.hpp"

namespace seam {

std::vector<std::string> split_at_commas(const std::vector<std::string>& lists) {
  std::vector<std::string> items;
  for (const std::string& list : lists) {
    std::istringstream stream(list);
    for (std::string item; std::getline(stream, item, ',');) items.emplace_back(trim(item));
  }
  return items;
}

std::vector<Argument> DataArguments::arguments() {
  return {
      {"TABLE", &sources_, "Tables of tests, or folders of runs"},
      {"--inputs", &options_.inputs, "The columns that go in; by default, found by their units",
       "A,B"},
      {"--output", &options_.outputs, "The columns that come out; by default, the forces", "C"},
      {"--units", &options_.units, "For columns whose header gives none", "COLUMN=UNIT,..."},
      {"--reverse", &options_.reversed, "Outputs whose sign is to be turned", "C"},
      {"--motion", &motion_,
       "deformation (a damper) or base (a tank); needed for a table with an acceleration", "KIND"},
      {"--substructure", &options_.substructure, "Which one, if a run does not mark one specimen",
       "NAME"},
  };
}

std::vector<Recording> DataArguments::read(const ModelLayout* wanted, bool ignore_time) const {
  DataOptions options = options_;
  for (auto* lists : {&options.inputs, &options.outputs, &options.units, &options.reversed})
    *lists = split_at_commas(*lists);
  if (motion_) options.base_motion = choice_of("--motion", *motion_, {"deformation", "base"}) == 1;
  options.ignore_time = ignore_time;
  std::vector<Recording> recordings;
  for (const std::string& source : sources_) {
    const bool follows_first = wanted == nullptr && !recordings.empty();
    recordings.push_back(
        read_recording(source, options, follows_first ? &recordings.front().layout : wanted));
  }
  return recordings;
}

std::size_t choice_of(std::string_view option, const std::string& value,
                      const std::vector<std::string>& choices) {
  if (const auto index = find_name(choices, value)) return *index;
  throw Error(ErrorKind::input, "{} is '{}'; expected one of: {}.", option, value,
              list_names(choices));
}

}  // namespace seam
