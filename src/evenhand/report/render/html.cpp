#include <fmt/core.h>

#include "evenhand/report/assets.hpp"
#include "evenhand/report/render/plain_text.hpp"
#include "evenhand/report/render/renderers.hpp"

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

// A JSON string that cannot end the script element that it stands in.
std::string script_string(std::string_view text) {
  std::string safe = "\"";
  for (const char letter : printable(text)) {
    const bool special = letter == '"' || letter == '\\' || letter == '<';
    if (special) {
      safe += fmt::format("\\u{:04x}", static_cast<int>(letter));
    } else {
      safe += letter;
    }
  }
  return safe + '"';
}

// Five digits draw a chart, and are too few to give a fraction's counts away.
std::string script_number(double number) {
  return std::isfinite(number) ? fmt::format("{:.5g}", number) : "null";
}

template <class Item, class Write>
std::string script_list(const std::vector<Item>& items, const Write& write) {
  std::string text = "[";
  for (const Item& item : items) text += (text.size() > 1 ? "," : "") + write(item);
  return text + "]";
}

std::string chart_data(const Chart& chart) {
  const auto axis = [](const Chart::Axis& each) {
    return fmt::format(R"({{"title":{},"percent":{},"mark":{},"markName":{}}})",
                       script_string(each.title), each.percent, script_number(each.mark),
                       script_string(each.mark_name));
  };
  const auto point = [](const Chart::Point& each) {
    return fmt::format("[{},{},{},{},{},{},{},{}]", each.series, each.name,
                       script_number(each.x.value), script_number(each.x.low),
                       script_number(each.x.high), script_number(each.y.value),
                       script_number(each.y.low), script_number(each.y.high));
  };
  return fmt::format(R"({{"kind":"{}","x":{},"y":{},"series":{},"names":{},"points":{}}})",
                     chart.kind, axis(chart.x), axis(chart.y),
                     script_list(chart.series, script_string),
                     script_list(chart.names, script_string), script_list(chart.points, point));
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
