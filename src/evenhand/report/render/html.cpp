#include <fmt/core.h>

#include "evenhand/base/json.hpp"
#include "evenhand/report/assets.hpp"
#include "evenhand/report/render/plain_text.hpp"
#include "evenhand/report/render/renderers.hpp"

#include <nlohmann/json.hpp>

#include "evenhand/base/text.hpp"

namespace evenhand::report {
namespace {

std::string html_text(std::string_view text) {
  std::string safe;
  for (const char letter : printable(text)) {
    switch (letter) {
      case '&':
        safe += "&amp;";
        break;
      case '<':
        safe += "&lt;";
        break;
      case '>':
        safe += "&gt;";
        break;
      case '"':
        safe += "&quot;";
        break;
      default:
        safe += letter;
    }
  }
  return safe;
}

std::string_view tone_class(Tone tone) {
  constexpr std::string_view kByTone[] = {"plain", "good", "bad", "unsure", "chosen"};
  return kByTone[static_cast<int>(tone)];
}

// Five digits draw a chart, and are too few to give a fraction's counts away.
Json chart_number(double number) {
  return std::isfinite(number) ? Json::parse(fmt::format("{:.5g}", number)) : Json();
}

Json chart_texts(const std::vector<std::string>& texts) {
  Json all = Json::array();
  for (const std::string& text : texts) all.push_back(printable(text));
  return all;
}

std::string chart_data(const Chart& chart) {
  const auto axis = [](const Chart::Axis& each) {
    return Json{{"title", printable(each.title)},
                {"percent", each.percent},
                {"mark", chart_number(each.mark)},
                {"markName", printable(each.mark_name)}};
  };
  Json points = Json::array();
  for (const auto& [series, name, x, y] : chart.points) {
    Json& point = points.emplace_back(Json::array({series, name}));
    for (const double number : {x.value, x.low, x.high, y.value, y.low, y.high})
      point.push_back(chart_number(number));
  }
  const Json data = {{"kind", chart.kind},
                     {"x", axis(chart.x)},
                     {"y", axis(chart.y)},
                     {"series", chart_texts(chart.series)},
                     {"names", chart_texts(chart.names)},
                     {"points", std::move(points)}};
  // With no '<' in it, it cannot end the script element that it stands in.
  return join(split(data.dump(), '<'), "\\u003c");
}

class HtmlWriter {
 public:
  void element(std::string_view tag, std::string_view text, std::string_view attributes = "") {
    out += fmt::format("<{0}{1}>{2}</{0}>\n", tag, attributes, html_text(text));
  }

  void write(const Heading& heading) { element(heading.minor ? "h3" : "h2", heading.text); }
  void write(const Finding& finding) {
    out += fmt::format("<section class=\"finding {}\">\n", tone_class(finding.tone));
    element("h2", finding.title);
    for (const auto& text : finding.paragraphs) element("p", text);
    out += "</section>\n";
  }
  void write(const Paragraph& paragraph) {
    element("p", paragraph.text, paragraph.aside ? " class=\"aside\"" : "");
  }
  void write(const List& list) {
    out += "<ul>\n";
    for (const auto& item : list.items) element("li", item);
    out += "</ul>\n";
  }
  void write(const ShellLine& line) { element("pre", line.text); }
  void write(const Folded& folded) {
    out += "<details>\n";
    element("summary", folded.title);
    write_blocks(*this, folded.blocks);
    out += "</details>\n";
  }

  void write(const Table& table) {
    const auto number_class = [&](std::size_t at) {
      return table.columns[at].numeric ? "number " : "";
    };
    out += "<div class=\"table\" tabindex=\"0\"><table>\n<thead><tr>";
    for (std::size_t at = 0; at < table.columns.size(); ++at) {
      out += fmt::format(R"(<th scope="col" class="{}plain">{}</th>)", number_class(at),
                         html_text(table.columns[at].title));
    }
    out += "</tr></thead>\n<tbody>\n";
    for (const auto& row : table.rows) {
      out += "<tr>";
      for (std::size_t at = 0; at < row.size(); ++at) {
        out += fmt::format(
            R"(<{0}{1} class="{2}{3}">{4}{5}</{0}>)", at == 0 ? "th" : "td",
            at == 0 ? " scope=\"row\"" : "", number_class(at), tone_class(row[at].tone),
            html_text(row[at].text),
            row[at].detail.empty() ? "" : " <small>" + html_text(row[at].detail) + "</small>");
      }
      out += "</tr>\n";
    }
    out += "</tbody></table></div>\n";
  }

  void write(const Highlights& highlights) {
    out += "<dl class=\"highlights\">\n";
    for (const auto& [label, figure, detail] : highlights.items) {
      out += fmt::format("<div><dt>{}</dt><dd>{} <small>{}</small></dd></div>\n", html_text(label),
                         html_text(figure), html_text(detail));
    }
    out += "</dl>\n";
  }

  void write(const Charts& charts) {
    out += "<div class=\"charts\">\n";
    for (const Chart& chart : charts.charts) figure(chart);
    out += "</div>\n";
  }

  void write(const Choices& choices) {
    out += fmt::format("<div class=\"choices\" data-first=\"{}\">\n", choices.first);
    figure(choices.chart);
    for (const Blocks& panel : choices.panels) {
      out += "<section class=\"panel\">\n";
      write_blocks(*this, panel);
      out += "</section>\n";
    }
    out += "</div>\n";
  }

  std::string out;
  bool has_charts = false;

 private:
  // Hidden until the script draws it.
  void figure(const Chart& chart) {
    has_charts = true;
    out += "<figure hidden>\n";
    element("figcaption", chart.title);
    out += "<script type=\"application/json\">" + chart_data(chart) + "</script>\n</figure>\n";
  }
};

}  // namespace

std::string to_fragment(const Document& document) {
  HtmlWriter writer;
  write_blocks(writer, document.blocks);
  // The other two classes keep a notebook from reading dollar signs as mathematics.
  return fmt::format(
      "<div class=\"evenhand tex2jax_ignore mathjax_ignore\">\n<style>\n{}</style>\n{}</div>\n",
      assets::kBlocksCss, writer.out);
}

std::string to_page(const Document& document) {
  HtmlWriter writer;
  write_blocks(writer, document.blocks);
  std::string page = fmt::format(R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>{0}</title>
<style>
{2}{3}</style>
</head>
<body>
<main class="evenhand">
<header><h1>{0}</h1><p>{1}</p></header>
{4}<noscript><p class="aside">The charts need JavaScript. All the text and tables are above.</p></noscript>
</main>
)",
                                 html_text(document.title), html_text(document.subtitle),
                                 assets::kBlocksCss, assets::kPageCss, writer.out);
  if (writer.has_charts) {
    page.reserve(page.size() + assets::kVegaJs.size() + 2 * assets::kChartsJs.size());
    page.append("<!--\n").append(assets::kNoticesTxt).append("-->\n");
    for (const std::string_view script : {assets::kVegaJs, assets::kChartsJs})
      page.append("<script type=\"module\">\n").append(script).append("</script>\n");
  }
  page += "</body>\n</html>\n";
  return page;
}

}  // namespace evenhand::report
