package dev.erebus.bench.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.commons.text.StringEscapeUtils.escapeHtml4;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;

/** A report as one page that needs no other file. */
public final class Html {
  private static final String HEAD =
      """
      <!doctype html>
      <html lang="en"><meta charset="utf-8">
      <style>
      body { font: 15px/1.45 system-ui, sans-serif; max-width: 1180px; margin: 2em auto; padding: 0 1em }
      h2 { margin-top: 2em }
      p { margin: .3em 0 }
      table { border-collapse: collapse; margin: 1em 0; font-variant-numeric: tabular-nums }
      th, td { padding: .25em .7em; border-bottom: 1px solid #ddd; text-align: right }
      th:first-child, td:first-child { text-align: left }
      .plot { display: inline-block; width: 560px; height: 330px; margin-top: 1em }
      </style>
      """;

  private static final String ECHARTS = "/echarts/echarts.min.js";
  private static final String DRAW_PLOTS =
      """
      <script>
      for (const plot of document.querySelectorAll(".plot")) {
        echarts.init(plot, null, { renderer: "svg" }).setOption(JSON.parse(plot.dataset.chart));
      }
      </script>
      """;

  private Html() {}

  public static String page(String title, List<Figure> figures) throws IOException {
    StringBuilder page =
        new StringBuilder(HEAD).append(element("title", title)).append(element("h1", title));
    for (Figure figure : figures) {
      page.append(element("h2", figure.title()));
      figure.tables().forEach(table -> append(page, table));
      figure.notes().forEach(note -> page.append(element("p", note)));
      figure.plots().stream()
          .filter(plot -> !plot.series().isEmpty())
          .forEach(
              plot ->
                  page.append(
                      "<div class=\"plot\" data-chart=\""
                          + escapeHtml4(Chart.of(plot))
                          + "\"></div>\n"));
    }
    try (InputStream echarts = Html.class.getResourceAsStream(ECHARTS)) {
      page.append("<script>")
          .append(new String(echarts.readAllBytes(), UTF_8))
          .append("</script>\n");
    }
    return page.append(DRAW_PLOTS).append("</html>\n").toString();
  }

  private static void append(StringBuilder page, Table table) {
    page.append("<table>");
    for (int row = 0; row < table.rows().size(); row++) {
      page.append("<tr>");
      for (String cell : table.rows().get(row)) {
        page.append(element(row == 0 ? "th" : "td", cell));
      }
      page.append("</tr>");
    }
    page.append("</table>\n");
  }

  private static String element(String name, String text) {
    return "<" + name + ">" + escapeHtml4(text) + "</" + name + ">\n";
  }
}
