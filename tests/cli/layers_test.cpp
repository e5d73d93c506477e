#include <map>
#include <set>
#include <sstream>

#include "tests/support/paths.hpp"

namespace seam::testing {
namespace {

TEST(Layers, AFolderIncludesOnlyThoseBelowIt) {
  const std::map<std::string, std::set<std::string>> may_use = {
      {"core", {}},
      {"proto", {"core"}},
      {"transport", {"core", "proto"}},
      {"coordinator", {"core", "proto", "transport"}},
      {"substructure_server", {"core", "proto", "transport"}},
      {"numerical_client", {"core"}},
      {"surrogate", {"core", "proto"}},
  };
  int includes = 0;
  for (const auto& [folder, allowed] : may_use) {
    if (!std::filesystem::exists(source_folder() / folder)) continue;
    for (const auto& file :
         std::filesystem::recursive_directory_iterator(source_folder() / folder)) {
      if (!file.is_regular_file()) continue;
      std::istringstream lines(read_text(file));
      for (std::string line; std::getline(lines, line);) {
        const std::string opening = "#include \"";
        if (!line.starts_with(opening)) continue;
        const std::string used = line.substr(opening.size(), line.find('/') - opening.size());
        EXPECT_TRUE(used == folder || allowed.contains(used)) << file << " has " << line;
        ++includes;
      }
    }
  }
  EXPECT_GT(includes, 0);
}

}  // namespace
}  // namespace seam::testing
