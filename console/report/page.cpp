#include "console/report/page.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "console/base64.hpp"
#include "console/report/wording.hpp"
#include "console/web_files.hpp"
#include "core/version.hpp"

namespace seam::report {
namespace {

using console::base64;
using Json = nlohmann::json;

constexpr std::size_t most_history_points = 6000;
constexpr std::size_t most_loop_points = 16'000;
constexpr std::size_t most_page_points = 120'000;  // Of 21 bytes each.
constexpr std::size_t most_table_rows = 200;
constexpr std::size_t most_doubts = 30;

constexpr std::string_view opening =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"generator\" content=\"Seam\">\n";

std::string escaped(std::string_view text) {
  std::string markup;
  for (const char letter : text) {
    if (letter == '<' || letter == '>' || letter == '&') {
      markup += letter == '<' ? "&lt;" : letter == '>' ? "&gt;" : "&amp;";
    } else {
      markup += letter;
    }
  }
  return markup;
}

std::string tag(std::string_view name, std::string_view css_class, std::string_view text) {
  return css_class.empty()
             ? fmt::format("<{0}>{1}</{0}>", name, escaped(text))
             : fmt::format("<{0} class=\"{2}\">{1}</{0}>", name, escaped(text), css_class);
}

std::string notice(std::string_view tone, std::string_view heading,
                   const std::vector<std::string>& items) {
  if (items.empty()) return "";
  std::string list;
  for (std::size_t i = 0; i < std::min(items.size(), most_doubts); ++i)
    list += tag("li", "", items[i]);
  if (items.size() > most_doubts)
    list += tag("li", "", fmt::format("And {} more.", items.size() - most_doubts));
  return fmt::format("<div class=\"notice {}\">{}<ul>{}</ul></div>\n", tone,
                     tag("strong", "", heading), list);
}

std::size_t most_points(Shape shape) {
  return shape == Shape::wide ? most_history_points : most_loop_points;
}

console::Curve thinned(Shape shape, std::span<const double> x, std::span<const double> y,
                       std::size_t most) {
  return shape == Shape::wide ? console::thin_history(x, y, most) : console::thin_loop(x, y, most);
}

/// JSON in which no text can end the script element around it.
std::string in_script(const Json& json) {
  std::string text;
  for (const char letter : json.dump(-1, ' ', false, Json::error_handler_t::replace))
    text += letter == '<' ? "\\u003c" : std::string_view(&letter, 1);
  return text;
}

Json json_of(const Axis& axis) {
  return {{"label", axis.label},
          {"unit", axis.unit},
          {"log", axis.is_log},
          {"whole", axis.is_whole},
          {"range", axis.span}};
}

/// The StoredPlot of console/web/report.js.
void append_plot(const Plot& plot, std::string& html) {
  constexpr std::array styles = {"line", "dashed", "marked", "reference", "broad", "faint"};
  html += fmt::format(R"(<script type="application/json">{{"options":{},"thinned":{},"series":[)",
                      in_script({{"title", plot.title},
                                 {"x", json_of(plot.x)},
                                 {"y", json_of(plot.y)},
                                 {"shape", plot.shape == Shape::wide ? "wide" : "square"}}),
                      plot.is_thinned);
  for (const Series& series : plot.series) {
    html += fmt::format(R"({}{{"name":{},"style":"{}","x":"{}","y":"{}"}})",
                        &series == plot.series.data() ? "" : ",", in_script(series.name),
                        styles.at(static_cast<std::size_t>(series.style)), base64(series.curve.x),
                        base64(series.curve.y));
  }
  html += "]}</script>\n";
}

}  // namespace

void LongCurve::extend(Shape shape, std::span<const double> x, std::span<const double> y,
                       double share) {
  // A part keeps more than its share of the points, so that the last thinning has a choice.
  const double points = static_cast<double>(most_points(shape)) * (share < 1.0 ? 4.0 * share : 1.0);
  const console::Curve part = thinned(shape, x, y, static_cast<std::size_t>(std::max(points, 8.0)));
  is_thinned = is_thinned || part.x.size() < x.size();
  kept.x.insert(kept.x.end(), part.x.begin(), part.x.end());
  kept.y.insert(kept.y.end(), part.y.begin(), part.y.end());
}

Plot& Plot::add(std::string name, const LongCurve& curve, Style style) {
  is_thinned = is_thinned || curve.is_thinned;
  return add(std::move(name), curve.kept.x, curve.kept.y, style);
}

Plot& Plot::add(std::string name, std::span<const double> x_values,
                std::span<const double> y_values, Style style) {
  const std::size_t most = most_points(shape);
  is_thinned = is_thinned || x_values.size() > most;
  series.push_back({std::move(name), thinned(shape, x_values, y_values, most), style});
  return *this;
}

Page::Page(std::string kind, std::string title, std::string subtitle)
    : kind_(std::move(kind)), title_(std::move(title)), subtitle_(std::move(subtitle)) {}

void Page::append(std::string_view markup) {
  if (!blocks_.back().plots.empty()) blocks_.emplace_back();
  (blocks_.back().markup += markup) += '\n';
}

void Page::section(std::string_view title) { append(tag("h2", "", title)); }

void Page::note(std::string_view text) { append(tag("p", "note", text)); }

void Page::facts(const std::vector<Row>& rows) {
  std::string list;
  for (const Row& row : rows) {
    if (!row.at(1).empty()) list += tag("dt", "", row[0]) + tag("dd", "", row[1]) + "\n";
  }
  append("<dl>" + list + "</dl>");
}

void Page::table(const Row& headings, const std::vector<Row>& rows) {
  if (rows.empty()) return;
  const auto alignment = [&](std::size_t column) {
    return headings.at(column).starts_with('>') ? "number" : "";
  };
  std::string markup = "<div class=\"table\"><table><thead><tr>";
  for (std::size_t i = 0; i < headings.size(); ++i)
    markup += tag("th", alignment(i), headings[i].substr(headings[i].starts_with('>') ? 1 : 0));
  markup += "</thead>";
  for (const Row& row : std::span(rows).first(std::min(rows.size(), most_table_rows))) {
    markup += "\n<tr>";
    for (std::size_t i = 0; i < row.size(); ++i) markup += tag("td", alignment(i), row[i]);
  }
  append(markup + "</table></div>");
  if (rows.size() > most_table_rows)
    note(fmt::format("These are the first {} of {} rows.", most_table_rows, grouped(rows.size())));
}

void Page::listing(std::string_view name, std::string_view text) {
  append("<details>" + tag("summary", "", name) + tag("pre", "", text) + "</details>");
}

void Page::plot(Plot plot) { blocks_.back().plots.push_back(std::move(plot)); }

void Page::fit_plots() {
  std::vector<std::size_t> sizes;
  for (const Block& block : blocks_) {
    for (const Plot& plot : block.plots) {
      for (const Series& series : plot.series) sizes.push_back(series.curve.x.size());
    }
  }
  // Short series stay whole, and the long ones share what those leave.
  std::ranges::sort(sizes);
  std::size_t left = most_page_points;
  std::size_t whole = 0;
  while (whole < sizes.size() && sizes[whole] * (sizes.size() - whole) <= left)
    left -= sizes[whole++];
  if (whole == sizes.size()) return;
  const std::size_t most = std::max<std::size_t>(8, left / (sizes.size() - whole));
  for (Block& block : blocks_) {
    for (Plot& plot : block.plots) {
      for (Series& series : plot.series) {
        plot.is_thinned = plot.is_thinned || series.curve.x.size() > most;
        series.curve = thinned(plot.shape, series.curve.x, series.curve.y, most);
      }
    }
  }
}

std::string Page::html() && {
  fit_plots();
  std::string html = fmt::format(
      "{}<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
      "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
      "script-src 'unsafe-inline'; style-src 'unsafe-inline'\">\n"
      "{}\n<style>\n{}</style>\n<body>\n<header>{}{}{}</header>\n",
      opening, tag("title", "", title_), console::page_css, tag("div", "kind", "Seam · " + kind_),
      tag("h1", "", title_), tag("p", "subtitle", subtitle_));
  html += notice("alarm", "This is not a complete result", alarms_);
  html += notice("caution", "What limits trust in this result", cautions_);
  if (alarms_.empty() && cautions_.empty() && !reassurance_.empty())
    html += "<div class=\"notice good\">" + tag("strong", "", reassurance_) + "</div>\n";
  html += "<noscript><p class=\"notice caution\">The plots need JavaScript.</p></noscript>\n";
  bool is_any_thinned = false;
  for (const Block& block : blocks_) {
    html += block.markup;
    if (block.plots.empty()) continue;
    html += "<div class=\"plots\">\n";
    for (const Plot& plot : block.plots) {
      append_plot(plot, html);
      is_any_thinned = is_any_thinned || plot.is_thinned;
    }
    html += "</div>\n";
  }
  html += fmt::format(
      "<footer>Written by Seam {}. {}<span class=\"screen-only\">Drag across a plot to zoom, and "
      "click in its legend to hide a line.</span></footer>\n",
      version(), is_any_thinned ? "Long curves are thinned, and keep their peaks. " : "");
  for (const std::string_view script : {console::chart_js, console::plot_js, console::report_js})
    html.append("<script>\n").append(script).append("\n</script>\n");
  return html += "</html>\n";
}

bool is_page(std::string_view start) { return start.starts_with(opening); }

}  // namespace seam::report
