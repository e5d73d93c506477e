#include "console/report/figures.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include <fnmatch.h>

#include "console/report/channels.hpp"
#include "console/report/wording.hpp"
#include "core/error.hpp"
#include "core/names.hpp"

namespace seam::report {
namespace {

constexpr std::size_t most_lines = 3;
constexpr std::size_t most_wanted_lines = 8;
constexpr std::size_t most_wanted_columns = 64;
constexpr std::size_t most_of_a_kind = 6;
constexpr std::size_t most_summed = 20;

/// The written ones, from the greatest peak down.
Channels ranked(Channels channels) {
  std::erase_if(channels, [](const Channel* channel) { return !channel->place; });
  std::ranges::stable_sort(channels, std::greater<>(), &Channel::peak);
  return channels;
}

/// The greatest, and others at even ranks below it: the next greatest are often its neighbours,
/// and look the same.
Channels spread(const Channels& channels) {
  Channels all = ranked(channels);
  while (!all.empty() && !(all.back()->peak > 1e-6 * all.front()->peak)) all.pop_back();
  const std::size_t count = std::min(all.size(), most_lines);
  Channels few;
  for (std::size_t i = 0; i < count; ++i) few.push_back(all[i * all.size() / count]);
  return few;
}

Trace trace_of(const Channel& channel) {
  return {channel.label.empty() ? Quantity(channel.header).name : spaced(channel.label),
          {{*channel.place}}};
}

Axis axis_for(const Channel& channel) {
  const Quantity quantity(channel.header);
  return {quantity.kind, quantity.unit};
}

class Chooser {
 public:
  Chooser(const RunFiles& run, const std::vector<std::string>& headers,
          const std::vector<ColumnPeak>& peaks)
      : run_(run), index_(run, headers, peaks) {}

  Figures choose(const std::vector<std::string>& wanted) && {
    add_wanted(wanted);
    for (const bool turns : {false, true})
      add_history(turns ? "Rotation" : "Displacement", spread(index_.displacements[turns]));
    add_accelerations();
    for (const auto& [name, forces] : busiest_parts()) add_part(name, *forces);
    add_imposed();
    add_tracking();
    add_output_loops();
    add_signals();
    if (figures_.histories.empty()) {
      Channels all;
      for (const Channel& channel : index_.all) all.push_back(&channel);
      for (const auto& [unit, group] : by_unit(all))
        add_history(axis_for(*group[0]).label, spread(group));
    }
    for (const Channel* channel : shown_) figures_.columns.emplace(channel->header);
    return std::move(figures_);
  }

 private:
  const Channel* displacement_at(const Channel& force) const {
    return index_.written(ChannelIndex::motion_at(force, 0));
  }

  static std::map<std::string, Channels> by_unit(const Channels& channels) {
    std::map<std::string, Channels> groups;
    for (const Channel* channel : channels)
      groups[Quantity(channel->header).unit].push_back(channel);
    return groups;
  }

  /// Returns null if there is nothing to draw.
  Figure* add_history(std::string title, const Channels& channels) {
    if (channels.empty()) return nullptr;
    Figure figure{{.title = std::move(title), .y = axis_for(*channels[0])}};
    for (const Channel* channel : channels) {
      figure.traces.push_back(trace_of(*channel));
      shown_.push_back(channel);
    }
    if (channels.size() == 1) figure.plot.title += ": " + figure.traces[0].name;
    return &figures_.histories.emplace_back(std::move(figure));
  }

  Figure& add_loop(std::string title, const Channel& motion, const Channel& force) {
    Figure figure{{std::move(title), axis_for(motion), axis_for(force), Shape::square},
                  {{Quantity(force.header).name, {{*force.place}}}},
                  trace_of(motion)};
    figure.plot.x.label = capitalised(Quantity(motion.header).name);
    return figures_.loops.emplace_back(std::move(figure));
  }

  void add_wanted(const std::vector<std::string>& patterns) {
    Channels wanted;
    for (const std::string& pattern : patterns) {
      std::vector<std::string> headers;
      const std::size_t before = wanted.size();
      for (const Channel& channel : index_.all) {
        if (!channel.place) continue;
        headers.emplace_back(channel.header);
        if (fnmatch(pattern.c_str(), headers.back().c_str(), FNM_CASEFOLD) == 0)
          wanted.push_back(&channel);
      }
      if (wanted.size() == before) {
        throw Error(ErrorKind::input, "--columns: no column matches '{}'. {}", pattern,
                    suggest_name(headers, pattern));
      }
    }
    if (wanted.size() > most_wanted_columns) {
      throw Error(ErrorKind::input, "--columns matches {} columns; a report draws up to {}.",
                  wanted.size(), most_wanted_columns);
    }
    for (const auto& [unit, group] : by_unit(wanted)) {
      for (std::size_t i = 0; i < group.size(); ++i) {
        if (i % most_wanted_lines == 0) figures_.histories.push_back({{.y = axis_for(*group[i])}});
        Figure& figure = figures_.histories.back();
        figures_.columns.emplace(group[i]->header);
        figure.traces.push_back({Quantity(group[i]->header).name, {{*group[i]->place}}});
        figure.plot.title = figure.traces.size() == 1 ? capitalised(figure.traces[0].name)
                                                      : "Chosen columns: " + figure.plot.y.label;
      }
    }
  }

  void add_accelerations() {
    Channels few;
    for (const Channel* moving : spread(index_.displacements[0])) {
      if (const Channel* its = index_.written(ChannelIndex::motion_at(*moving, 2)))
        few.push_back(its);
    }
    if (few.empty()) few = spread(index_.accelerations);
    Figure* figure = add_history("Absolute acceleration", few);
    for (std::size_t i = 0; i < few.size(); ++i) {
      for (const RunFiles::Shaking& shaking : run_.ground_motions) {
        if (shaking.direction == name_of(few[i]->dof)) figure->traces[i].ground = &shaking.record;
      }
      figures_.floor_accelerations.push_back(figure->traces[i]);
    }
  }

  /// Those with the greatest forces, in the experiment's order.
  std::vector<std::pair<std::string, const Channels*>> busiest_parts() {
    std::vector<std::pair<std::string, const Channels*>> parts;
    std::multiset<double, std::greater<>> peaks;
    for (const RunFiles::Part& part : run_.substructures) {
      const Channels few = spread(index_.forces.at(part.name));
      if (few.empty()) continue;
      parts.emplace_back(part.name, &index_.forces.at(part.name));
      peaks.insert(few[0]->peak);
    }
    if (parts.size() <= most_of_a_kind) return parts;
    const double least = *std::next(peaks.begin(), most_of_a_kind - 1);
    std::erase_if(parts, [&](const auto& part) { return ranked(*part.second)[0]->peak < least; });
    parts.resize(most_of_a_kind);
    return parts;
  }

  void add_part(const std::string& name, const Channels& forces) {
    const Channels strongest = ranked(forces);
    const auto pushes = std::ranges::find_if(strongest, [](const Channel* force) {
      return !is_rotation(force->dof) && force->peak > 0;
    });
    const Channel& main = **(pushes == strongest.end() ? strongest.begin() : pushes);
    Channels alike;
    std::ranges::copy_if(forces, std::back_inserter(alike),
                         [&](const Channel* force) { return force->dof == main.dof; });
    add_history(fmt::format("{} of {}", axis_for(main).label, name), spread(alike));

    Channels motions;
    for (const Channel* force : alike) {
      if (force->place && displacement_at(*force)) motions.push_back(displacement_at(*force));
    }
    const bool is_whole = motions.size() == alike.size();
    if (is_whole && alike.size() == 2 &&
        std::abs(alike[0]->peak - alike[1]->peak) < 1e-3 * main.peak) {
      Figure& link = add_loop(name, *motions[1], *alike[1]);
      link.across.terms.push_back({*motions[0]->place, -1.0});
      link.plot.x.label = capitalised(spaced(alike[1]->label) + " less " + spaced(alike[0]->label));
    } else if (is_whole && alike.size() > 1 && alike.size() <= most_summed) {
      // In a building, these are the base shear against the roof, and the first storey's loop.
      motions = ranked(motions);
      for (const Channel* motion : {motions.front(), motions.back()}) {
        Figure& whole = add_loop(
            fmt::format("Total of {}, against {}", name, spaced(motion->label)), *motion, main);
        whole.traces = {{name + " total"}};
        whole.dull_range = 1e-6 * main.peak;  // The forces of a building on isolators cancel.
        for (const Channel* force : alike) whole.traces[0].terms.push_back({*force->place});
      }
    } else if (const Channel* motion = displacement_at(main)) {
      add_loop(alike.size() == 1 ? name : name + " at " + spaced(main.label), *motion, main);
    }
  }

  void add_imposed() {
    for (const Channel* force : spread(index_.imposing)) {
      if (const Channel* motion = displacement_at(*force))
        add_loop("Imposed at " + spaced(force->label), *motion, *force);
    }
  }

  void add_tracking() {
    std::size_t count = 0;
    for (const auto& [name, commanded, measured] : index_.tracked) {
      if (!commanded->place || !measured->place || commanded->peak == 0.0) continue;
      if (++count > most_of_a_kind) break;
      figures_.histories.push_back(
          {{.title = "Measured less commanded: " + spaced(name),
            .y = {"Error", axis_for(*commanded).unit}},
           {{spaced(name), {{*measured->place}, {*commanded->place, -1.0}}}}});
    }
  }

  /// Whether an output only repeats a history that is drawn already, to judge by its peak.
  bool is_repeat(const Channel& output) {
    const std::string_view unit = output.header.substr(output.header.rfind('_') + 1);
    const auto is_same = [&](const Channel* other) {
      return other != nullptr && other->header.ends_with(unit) &&
             std::abs(other->peak - output.peak) < 0.005 * output.peak;
    };
    return std::ranges::any_of(shown_, [&](const Channel* other) {
      return is_same(other) || is_same(index_.find(ChannelIndex::motion_at(*other, 1)));
    });
  }

  /// The force that an output such as "building_drift3_m" has beside it: "building_shear3_N".
  const Channel* force_beside(std::string_view header) const {
    const std::size_t unit_at = header.rfind('_');
    if (!header.ends_with("_m") && !header.ends_with("_rad")) return nullptr;
    for (const std::string_view motion : {"drift", "deformation", "extension", "stroke", "hinge"}) {
      const std::size_t at = header.rfind(motion);
      if (at == header.npos) continue;
      for (const char* force : {"shear", "force", "load", "moment"}) {
        const std::string stem =
            std::string(header.substr(0, unit_at)).replace(at, motion.size(), force);
        if (const Channel* found = index_.written(stem + (header.ends_with("_m") ? "_N" : "_N_m")))
          return found;
      }
    }
    return nullptr;
  }

  void add_output_loops() {
    Channels deformations;
    for (const Channel& output : index_.all) {
      const Channel* force = output.is_signal ? force_beside(output.header) : nullptr;
      if (force != nullptr && !(is_repeat(output) && is_repeat(*force)))
        deformations.push_back(&output);
    }
    for (const Channel* motion : spread(deformations)) {
      const Channel& force = *force_beside(motion->header);
      add_loop(Quantity(force.header).name, *motion, force);
    }
  }

  void add_signals() {
    Channels signals;
    for (const Channel& channel : index_.all) {
      if (channel.is_signal && channel.place && !is_repeat(channel)) signals.push_back(&channel);
    }
    std::size_t count = 0;
    for (const auto& [unit, group] : by_unit(signals)) {
      if (++count > most_of_a_kind) break;
      Figure* figure = add_history("Inputs and outputs", spread(group));
      if (figure == nullptr) continue;
      figure->dull_range = 0.0;
      figure->plot.title = figure->traces.size() == 1
                               ? capitalised(figure->traces[0].name)
                               : figure->plot.y.label + " within the substructures";
    }
  }

  const RunFiles& run_;
  ChannelIndex index_;
  Channels shown_;
  Figures figures_;
};

}  // namespace

Figures choose_figures(const RunFiles& run, const std::vector<std::string>& headers,
                       const std::vector<ColumnPeak>& peaks,
                       const std::vector<std::string>& wanted) {
  return Chooser(run, headers, peaks).choose(wanted);
}

}  // namespace seam::report
