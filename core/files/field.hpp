#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/dof.hpp"
#include "core/units.hpp"

namespace seam {

/// A value, list or table of a TOML file, which knows its place and its file's units. Every reader
/// throws Error (input) with the file, the line, the value and what was expected. Keys and choices
/// match in any letter case.
class Field {
 public:
  /// The top table of a file. Its optional `units` table applies to every number in the file.
  static Field read(const std::filesystem::path& file);

  const std::string& key() const { return key_; }
  const std::filesystem::path& file() const;
  /// "file:line"
  std::string place() const;
  /// Fails with "PLACE: KEY is VALUE; expected EXPECTED. FIX"
  [[noreturn]] void reject(std::string_view expected, std::string_view fix = {}) const;
  /// Fails with "PLACE: MESSAGE"
  [[noreturn]] void fail(std::string_view message) const;

  bool is_number() const;
  bool is_text() const;
  bool is_list() const;
  bool is_table() const;

  /// One of the file's units of this dimension, in SI.
  double unit(Dimension dimension) const;
  /// Finite, and converted to SI.
  double number(Dimension dimension = {}) const;
  double positive(Dimension dimension = {}) const;
  double non_negative(Dimension dimension = {}) const;
  /// A number without a unit, from `least` to `most`.
  double within(double least, double most) const;
  std::int64_t integer(std::int64_t least, std::int64_t most) const;
  bool boolean() const;
  std::string text() const;
  /// Text fit for a column's or a folder's name: letters, digits, '_', '-' and '.'.
  std::string name() const;
  /// A file that exists, taken relative to the file that holds this field.
  std::filesystem::path path() const;
  /// The index of the text among `names`.
  std::size_t choice(std::span<const std::string> names) const;
  Dof dof() const;
  /// At least one DOF, none twice.
  std::vector<Dof> dofs() const;
  /// The items of a list. Anything else counts as a list of one.
  std::vector<Field> items() const;

  /// Call first on every table: any other key is an error that names the nearest known one.
  void allow_keys(const std::vector<std::string>& known) const;
  std::optional<Field> find(std::string_view key) const;
  Field at(std::string_view key) const;
  /// The items under `key`; none if it is absent.
  std::vector<Field> items(std::string_view key) const;
  /// Every value of a table, in the file's order.
  std::vector<Field> entries() const;
  /// Frees the values under `key`, of which no Field may be left. A list takes 800 bytes a table.
  void forget(std::string_view key);

 private:
  struct Document;

  Field(std::shared_ptr<const Document> document, const void* node, std::string key);

  std::shared_ptr<const Document> document_;
  const void* node_;  // A toml::node, whose header is too heavy to include here.
  std::string key_;
};

}  // namespace seam
