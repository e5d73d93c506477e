#include "core/files/field.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

#include <toml++/toml.h>

#include "core/error.hpp"
#include "core/files/text_file.hpp"
#include "core/files/toml_sizes.hpp"
#include "core/names.hpp"

namespace seam {

struct Field::Document {
  std::filesystem::path file;
  toml::table top;
  double length = 1.0;
  double force = 1.0;
  double mass = 1.0;
};

namespace {

constexpr std::uintmax_t most_toml_bytes = 64 << 20;
constexpr std::size_t most_name_bytes = 100;

const toml::node& as_node(const void* node) { return *static_cast<const toml::node*>(node); }

std::string quote_value(const toml::node& node) {
  if (node.is_table()) return "a table";
  if (node.is_floating_point()) return fmt::format("{}", *node.value<double>());
  if (node.is_array() && node.as_array()->size() > 6) {
    return fmt::format("a list of {}", node.as_array()->size());
  }
  std::ostringstream text;
  text << toml::toml_formatter(node, toml::format_flags::allow_unicode_strings);
  std::string value = text.str().substr(0, 120);
  std::ranges::replace(value, '\n', ' ');
  return value;
}

double read_unit(const Field& field, Dimension dimension, std::string_view examples) {
  const std::optional<Unit> unit = parse_unit(field.text());
  if (!unit || unit->dimension != dimension) {
    field.reject(fmt::format("a unit of {}, such as {}", lower_case(field.key()), examples));
  }
  return unit->in_si;
}

}  // namespace

Field::Field(std::shared_ptr<const Document> document, const void* node, std::string key)
    : document_(std::move(document)), node_(node), key_(std::move(key)) {}

Field Field::read(const std::filesystem::path& file) {
  const auto document = std::make_shared<Document>();
  document->file = file;
  const std::string text = read_file(file, most_toml_bytes);
  check_toml_sizes(file, text);
  try {
    document->top = toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw Error(ErrorKind::input,
                "{}:{}: this is not TOML: {}. Put text in straight quotes, write decimals with a "
                "point (0.5), and save the file as UTF-8.",
                file.string(), error.source().begin.line, error.description());
  }
  Field top(document, static_cast<const toml::node*>(&document->top), "");
  if (const auto units = top.find("units")) {
    units->allow_keys({"length", "force", "mass"});
    if (const auto unit = units->find("length")) {
      document->length = read_unit(*unit, dimension::length, "m, mm, in or ft");
    }
    if (const auto unit = units->find("force")) {
      document->force = read_unit(*unit, dimension::force, "N, kN, lbf or kip");
    }
    const auto unit = units->find("mass");
    document->mass =
        unit ? read_unit(*unit, dimension::mass, "kg or t") : document->force / document->length;
  }
  return top;
}

const std::filesystem::path& Field::file() const { return document_->file; }

std::string Field::place() const {
  const auto line = std::max<toml::source_index>(as_node(node_).source().begin.line, 1);
  return fmt::format("{}:{}", document_->file.string(), line);
}

void Field::fail(std::string_view message) const {
  throw Error(ErrorKind::input, "{}: {}", place(), message);
}

void Field::reject(std::string_view expected, std::string_view fix) const {
  fail(fmt::format("{} is {}; expected {}.{}{}", key_, quote_value(as_node(node_)), expected,
                   fix.empty() ? "" : " ", fix));
}

bool Field::is_number() const { return as_node(node_).is_number(); }
bool Field::is_text() const { return as_node(node_).is_string(); }
bool Field::is_list() const { return as_node(node_).is_array(); }
bool Field::is_table() const { return as_node(node_).is_table(); }

double Field::unit(Dimension dimension) const {
  return std::pow(document_->length, dimension.length) *
         std::pow(document_->force, dimension.force) * std::pow(document_->mass, dimension.mass);
}

double Field::number(Dimension dimension) const {
  if (!is_number()) reject("a number", is_text() ? "Write it without quotes or a unit." : "");
  const toml::node& node = as_node(node_);
  const double written =
      node.is_integer() ? static_cast<double>(**node.as_integer()) : **node.as_floating_point();
  const double value = written * unit(dimension);
  if (!std::isfinite(value)) reject("a finite number");
  return value;
}

double Field::positive(Dimension dimension) const {
  const double value = number(dimension);
  if (value <= 0.0) reject("a number above 0");
  return value;
}

double Field::non_negative(Dimension dimension) const {
  const double value = number(dimension);
  if (value < 0.0) reject("0 or a number above it");
  return value;
}

double Field::within(double least, double most) const {
  const double value = number();
  if (value < least || value > most) reject(fmt::format("a number from {:g} to {:g}", least, most));
  return value;
}

std::int64_t Field::integer(std::int64_t least, std::int64_t most) const {
  const auto value = is_number() ? as_node(node_).value<std::int64_t>() : std::nullopt;
  if (!value || *value < least || *value > most) {
    reject(fmt::format("a whole number from {} to {}", least, most));
  }
  return *value;
}

bool Field::boolean() const {
  if (!as_node(node_).is_boolean()) reject("true or false, without quotes");
  return **as_node(node_).as_boolean();
}

std::string Field::text() const {
  if (!is_text()) reject("text in quotes");
  return **as_node(node_).as_string();
}

std::string Field::name() const {
  std::string value = text();
  const auto is_letter = [](unsigned char c) { return std::isalnum(c) || c == '_' || c >= 0x80; };
  const auto is_allowed = [&](char c) { return is_letter(c) || c == '-' || c == '.'; };
  if (value.empty() || value.size() > most_name_bytes || !is_letter(value[0]) ||
      !std::ranges::all_of(value, is_allowed)) {
    reject(fmt::format("a name of up to {} letters, digits, '_', '-' and '.'", most_name_bytes),
           "It becomes part of a column's name, so write '_' for a space.");
  }
  return value;
}

std::filesystem::path Field::path() const {
  std::filesystem::path file = document_->file.parent_path() / text();
  std::error_code ignored;
  if (text().empty() || !std::filesystem::exists(file, ignored)) {
    reject(fmt::format("a file, but {} does not exist", file.string()),
           "A path is relative to the file that holds it.");
  }
  // A solver that is handed one might wait for ever, or read for ever.
  if (std::filesystem::is_other(file, ignored)) reject("a file, and not a pipe or a device");
  return file;
}

std::size_t Field::choice(std::span<const std::string> names) const {
  const std::string value = text();
  const std::optional<std::size_t> index = find_name(names, value);
  if (!index) fail(fmt::format("{}: '{}' is unknown. {}", key_, value, suggest_name(names, value)));
  return *index;
}

Dof Field::dof() const {
  if (!is_text() || !find_name(dof_names, text())) {
    reject(fmt::format("one of {}", list_names(dof_names)));
  }
  return static_cast<Dof>(choice(dof_names));
}

std::vector<Dof> Field::dofs() const {
  std::vector<Dof> dofs;
  for (const Field& item : items()) {
    if (std::ranges::count(dofs, item.dof()) > 0) reject("each DOF once");
    dofs.push_back(item.dof());
  }
  if (dofs.empty()) reject("at least one DOF, such as [\"ux\"]");
  return dofs;
}

std::vector<Field> Field::items() const {
  if (!is_list()) return {*this};
  std::vector<Field> items;
  for (const toml::node& item : *as_node(node_).as_array()) {
    items.push_back({document_, &item, key_});
  }
  return items;
}

std::vector<Field> Field::entries() const {
  if (!is_table()) reject("a table, such as { key = value }");
  std::vector<Field> entries;
  for (const auto& [key, value] : *as_node(node_).as_table()) {
    entries.push_back({document_, &value, std::string(key.str())});
  }
  std::ranges::sort(entries, [](const Field& first, const Field& second) {
    return as_node(first.node_).source().begin < as_node(second.node_).source().begin;
  });
  return entries;
}

void Field::allow_keys(const std::vector<std::string>& known) const {
  const bool is_top = &as_node(node_) == &document_->top;
  for (const Field& entry : entries()) {
    if (find_name(known, entry.key_) || (is_top && lower_case(entry.key_) == "units")) continue;
    entry.fail(fmt::format("unknown key '{}'{}. {}", entry.key_, is_top ? "" : " in " + key_,
                           suggest_name(known, entry.key_)));
  }
}

std::optional<Field> Field::find(std::string_view key) const {
  if (!is_table()) reject("a table, such as { key = value }");
  const std::string wanted = lower_case(key);
  std::optional<Field> found;
  for (const auto& [written, value] : *as_node(node_).as_table()) {
    if (written.length() != wanted.size() || lower_case(written.str()) != wanted) continue;
    if (found) found->fail(fmt::format("'{}' is given twice, in two letter cases. Keep one.", key));
    found = Field(document_, &value, std::string(written.str()));
  }
  return found;
}

Field Field::at(std::string_view key) const {
  std::optional<Field> found = find(key);
  if (!found) fail(fmt::format("{} needs the key '{}'.", key_.empty() ? "the file" : key_, key));
  return *std::move(found);
}

void Field::forget(std::string_view key) {
  const std::optional<Field> found = find(key);
  if (found) const_cast<toml::table*>(as_node(node_).as_table())->erase(found->key());
}

std::vector<Field> Field::items(std::string_view key) const {
  const std::optional<Field> list = find(key);
  return list ? list->items() : std::vector<Field>{};
}

}  // namespace seam
