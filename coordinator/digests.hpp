#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

namespace seam {

/// Enough to notice an edit, and no defence against a forger.
std::string digest_of_bytes(std::string_view bytes);
/// The same of a file's bytes; "missing" if it cannot be read.
std::string digest_of_file(const std::filesystem::path& file);

/// The digests of files, and of all that they lead to. Whatever the kind of a node, any text in its
/// file that names a file beside it counts as an input.
class Digests {
 public:
  /// Passes over what is not a file.
  void add(const std::filesystem::path& file);
  /// By absolute path.
  const std::map<std::string, std::string>& all() const { return digests_; }

 private:
  std::map<std::string, std::string> digests_;
};

}  // namespace seam
