#include "coordinator/digests.hpp"

#include <fstream>
#include <set>

#include "core/error.hpp"
#include "core/files/field.hpp"

namespace seam {
namespace {

namespace fs = std::filesystem;

template <typename Bytes>
std::string fnv_1a(Bytes byte, Bytes end) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (; byte != end; ++byte) hash = (hash ^ static_cast<unsigned char>(*byte)) * 0x100000001b3;
  return fmt::format("{:016x}", hash);
}

void collect_texts(const Field& field, std::set<std::string>& texts) {
  if (field.is_text()) texts.insert(field.text());
  if (!field.is_table() && !field.is_list()) return;
  for (const Field& inner : field.is_table() ? field.entries() : field.items())
    collect_texts(inner, texts);
}

std::set<std::string> texts_in(const fs::path& file) {
  std::set<std::string> texts;
  try {
    collect_texts(Field::read(file), texts);
  } catch (const Error&) {  // A file that the command line replaces need not be valid.
    return {};
  }
  return texts;
}

}  // namespace

std::string digest_of_bytes(std::string_view bytes) { return fnv_1a(bytes.begin(), bytes.end()); }

std::string digest_of_file(const fs::path& file) {
  std::error_code ignored;
  if (!fs::is_regular_file(file, ignored)) return "missing";
  std::ifstream stream(file, std::ios::binary);
  return stream ? fnv_1a(std::istreambuf_iterator<char>(stream), {}) : "missing";
}

void Digests::add(const fs::path& file) {
  std::error_code ignored;
  if (!fs::is_regular_file(file, ignored)) return;
  // Past a symbolic link, ".." does not lead where its letters say.
  const auto [entry, is_new] =
      digests_.try_emplace(fs::canonical(fs::absolute(file).parent_path()) / file.filename());
  if (!is_new) return;
  entry->second = digest_of_file(file);
  if (file.extension() != ".toml") return;
  for (const std::string& text : texts_in(file)) add(file.parent_path() / text);
}

}  // namespace seam
