#include "numerical_client/batch/input_template.hpp"

#include <algorithm>

#include <fmt/compile.h>

#include "core/error.hpp"
#include "core/files/append_file.hpp"
#include "core/files/cells.hpp"
#include "core/files/text_file.hpp"
#include "core/names.hpp"

namespace seam {
namespace {

using Quantity = InputTemplate::Quantity;
using Item = InputTemplate::Item;

constexpr std::uintmax_t most_bytes = 1 << 30;
constexpr std::size_t bytes_per_write = 1 << 20;

const std::vector<std::string> quantity_names = {"step",
                                                 "steps",
                                                 "rows",
                                                 "duration",
                                                 "time",
                                                 "force",
                                                 "ground_acceleration",
                                                 "ground_velocity",
                                                 "ground_displacement"};

bool is_history(const Item& item) { return item.quantity >= Quantity::time; }

/// Other double braces, such as those of a Tcl list of numbers, belong to the solver.
bool is_gap(std::string_view inside) {
  inside = trim(inside);
  return !inside.empty() && std::isalpha(inside[0] & 0xff) != 0 &&
         inside.find_first_of("{}\n") == std::string_view::npos;
}

class GapReader {
 public:
  GapReader(const BatchInterface& interface, std::string place, std::string_view gap)
      : interface_(interface), place_(std::move(place)), gap_(gap) {}

  std::vector<Item> items() const {
    std::vector<std::string_view> parts;
    split_cells(gap_, ',', parts);
    std::vector<Item> items;
    for (const std::string_view part : parts) items.push_back(item(part));
    if (items.size() > 1 && !std::ranges::all_of(items, is_history)) {
      fail("only histories can share a gap. Give each single number a gap of its own.");
    }
    return items;
  }

 private:
  Item item(std::string_view text) const {
    std::vector<std::string_view> words;
    split_cells(text, ' ', words);
    if (words.empty()) fail("there is nothing between two commas.");
    const auto quantity = static_cast<Quantity>(find(quantity_names, words[0]));
    if (quantity == Quantity::force) {
      if (words.size() != 3) fail("expected a point and a DOF, as in 'force roof ux'.");
      return force(words[1], words[2]);
    }
    if (quantity > Quantity::force) {
      if (words.size() != 2) fail(fmt::format("expected a direction, as in '{} ux'.", words[0]));
      return {quantity, find(std::span(dof_names).first(3), words[1]), interface_.units.length};
    }
    if (words.size() != 1) fail(fmt::format("expected a comma or the end after '{}'.", words[0]));
    return {quantity};
  }

  Item force(std::string_view point_name, std::string_view dof_name) const {
    const std::size_t point = find(names_of(interface_.points), point_name);
    const std::vector<Dof>& dofs = interface_.points[point].dofs;
    std::vector<std::string> names;
    for (const Dof dof : dofs) names.push_back(name_of(dof));
    std::size_t index = find(names, dof_name);
    const double unit = interface_.units.force_at(dofs[index]);
    for (std::size_t before = 0; before < point; ++before) {
      index += interface_.points[before].dofs.size();
    }
    return {Quantity::force, index, unit};
  }

  std::size_t find(std::span<const std::string> names, std::string_view word) const {
    const auto index = find_name(names, word);
    if (!index) fail(fmt::format("{} is unknown. {}", excerpt(word), suggest_name(names, word)));
    return *index;
  }

  [[noreturn]] void fail(std::string_view message) const {
    throw Error(ErrorKind::input, "{}: in the gap {}, {}", place_, excerpt(gap_), message);
  }

  const BatchInterface& interface_;
  std::string place_;
  std::string_view gap_;
};

/// Always with a point or an exponent, so that no script takes it for an integer.
void append_real(std::string& text, double value) {
  const std::size_t start = text.size();
  fmt::format_to(std::back_inserter(text), FMT_COMPILE("{:.13g}"), value);
  if (text.find_first_of(".e", start) == std::string::npos) text += ".0";
}

}  // namespace

InputTemplate::InputTemplate(const std::filesystem::path& file, const BatchInterface& interface)
    : dofs_(dofs_of(interface.points).size()) {
  const std::string bytes = read_file(file, most_bytes);
  std::string_view rest = bytes;
  // Solvers take a byte-order mark for part of the first keyword.
  if (rest.starts_with("\xEF\xBB\xBF")) rest.remove_prefix(3);
  std::ptrdiff_t line = 1;
  for (std::size_t close = 0; (close = rest.find("}}", close)) != std::string_view::npos;) {
    const std::size_t open = rest.find_last_of("{}", close == 0 ? 0 : close - 1);
    const bool is_opened =
        open != std::string_view::npos && open > 0 && rest.substr(open - 1, 2) == "{{";
    const std::string_view inside = is_opened ? rest.substr(open + 1, close - open - 1) : "";
    if (!is_gap(inside)) {
      ++close;
      continue;
    }
    const std::string_view text = rest.substr(0, open - 1);
    line += std::ranges::count(text, '\n');
    const GapReader reader(interface, fmt::format("{}:{}", file.string(), line), inside);
    pieces_.push_back({std::string(text), reader.items()});
    rest.remove_prefix(close + 2);
    close = 0;
  }
  pieces_.push_back({std::string(rest), {}});
}

template <typename Predicate>
bool InputTemplate::has_item(Predicate predicate) const {
  return std::ranges::any_of(
      pieces_, [&](const Piece& piece) { return std::ranges::any_of(piece.gap, predicate); });
}

bool InputTemplate::applies_force(std::size_t dof) const {
  return has_item(
      [&](const Item& item) { return item.quantity == Quantity::force && item.index == dof; });
}

bool InputTemplate::moves_ground(std::size_t axis) const {
  return has_item(
      [&](const Item& item) { return item.quantity > Quantity::force && item.index == axis; });
}

void InputTemplate::fill(const std::filesystem::path& file, const LoadHistory& history,
                         const GroundHistory& ground) const {
  const std::size_t rows = history.steps();
  std::string text;
  const auto append = [&](const Item& item, std::size_t row) {
    const auto real = [&](double value) { append_real(text, value / item.unit); };
    switch (item.quantity) {
      case Quantity::step:
        return real(history.step);
      case Quantity::steps:
      case Quantity::rows:
        text += std::to_string(item.quantity == Quantity::rows ? rows : rows - 1);
        return;
      case Quantity::duration:
        return real(static_cast<double>(rows - 1) * history.step);
      case Quantity::time:
        return real(static_cast<double>(row) * history.step);
      case Quantity::force:
        return real(history.load[row * dofs_ + item.index]);
      case Quantity::ground_acceleration:
        return real(ground[item.index].acceleration[row]);
      case Quantity::ground_velocity:
        return real(ground[item.index].velocity[row]);
      case Quantity::ground_displacement:
        return real(ground[item.index].displacement[row]);
    }
  };

  AppendFile output(file);
  for (const Piece& piece : pieces_) {
    text += piece.text;
    const std::size_t lines = piece.gap.empty() ? 0 : is_history(piece.gap[0]) ? rows : 1;
    for (std::size_t row = 0; row < lines; ++row) {
      if (row > 0) text += '\n';
      for (const Item& item : piece.gap) {
        if (&item != piece.gap.data()) text += ", ";
        append(item, row);
      }
      if (text.size() > bytes_per_write) {
        output.append(text);
        text.clear();
      }
    }
  }
  output.append(text);
}

}  // namespace seam
