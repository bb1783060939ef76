package dev.erebus.bench.report;

import static org.apache.commons.text.StringEscapeUtils.escapeXml10;

import dev.erebus.bench.report.Plot.Point;
import java.util.List;
import java.util.Locale;

/** Draws a plot. Java's chart libraries need AWT and fonts, which servers often lack. */
final class Svg {
  private static final int LEFT = 84;
  private static final int RIGHT = 540;
  private static final int TOP = 30;
  private static final int BOTTOM = 240;
  private static final int LEGEND_COLUMNS = 4;
  private static final List<String> COLOURS =
      List.of("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#444444");

  private final StringBuilder out = new StringBuilder();
  private final Plot plot;
  private final boolean isCategorical;
  private final double maxX;
  private final double maxY;

  private Svg(Plot plot) {
    this.plot = plot;
    List<Point> points = plot.series().values().stream().flatMap(List::stream).toList();
    isCategorical = !plot.categories().isEmpty();
    maxX = Math.max(1, points.stream().mapToDouble(Point::x).max().orElse(1));
    double highest =
        points.stream()
            .mapToDouble(point -> Double.isFinite(point.high()) ? point.high() : point.y())
            .max()
            .orElse(0);
    maxY = highest > 0 ? highest * 1.1 : 1;
  }

  static String of(Plot plot) {
    return new Svg(plot).draw();
  }

  private String draw() {
    int legendRows = (plot.series().size() + LEGEND_COLUMNS - 1) / LEGEND_COLUMNS;
    write("<svg role='img' width='560' height='%d' font-size='11'>", BOTTOM + 46 + 14 * legendRows);
    write(
        "<text x='%d' y='16' font-size='13' font-weight='bold'>%s</text>",
        LEFT, escapeXml10(plot.title()));
    drawAxes();
    int index = 0;
    for (String name : plot.series().keySet()) {
      drawSeries(name, index++);
    }
    return out.append("</svg>").toString();
  }

  private void drawAxes() {
    for (double y = 0; y <= maxY; y += tickStep(maxY)) {
      write("<path d='M%d %.1fH%d' stroke='#ddd'/>", LEFT, top(y), RIGHT);
      label(LEFT - 6, top(y) + 4, "end", Table.number(y));
    }
    double last = isCategorical ? plot.categories().size() - 1 : maxX;
    for (double x = 0; x <= last; x += isCategorical ? 1 : tickStep(maxX)) {
      label(
          left(x),
          BOTTOM + 15,
          "middle",
          isCategorical ? plot.categories().get((int) x) : Table.number(x));
    }
    label((LEFT + RIGHT) / 2.0, BOTTOM + 31, "middle", plot.axis());
  }

  private void drawSeries(String name, int index) {
    String colour = COLOURS.get(index % COLOURS.size());
    // Side by side, so that intervals do not hide one another.
    double shift = isCategorical ? 7 * (index - (plot.series().size() - 1) / 2.0) : 0;
    StringBuilder line = new StringBuilder();
    for (Point point : plot.series().get(name)) {
      double x = left(point.x()) + shift;
      line.append(String.format(Locale.ROOT, "%.1f,%.1f ", x, top(point.y())));
      if (isCategorical) {
        write("<circle cx='%.1f' cy='%.1f' r='3' fill='%s'/>", x, top(point.y()), colour);
      }
      if (!Double.isNaN(point.low())) {
        write(
            "<path d='M%.1f %.1fV%.1f' stroke='%s'/>",
            x, top(point.low()), top(point.high()), colour);
      }
    }
    write(
        "<polyline points='%s' fill='none' stroke='%s' opacity='%s'/>",
        line, colour, isCategorical ? "0.3" : "1");
    write(
        "<text x='%d' y='%d' fill='%s'>&#9632; %s</text>",
        LEFT + 118 * (index % LEGEND_COLUMNS),
        BOTTOM + 50 + 14 * (index / LEGEND_COLUMNS),
        colour,
        escapeXml10(name));
  }

  private static double tickStep(double range) {
    double power = Math.pow(10, Math.floor(Math.log10(range / 2)));
    return power * (range / power > 14 ? 5 : range / power > 7 ? 2 : 1);
  }

  private double left(double x) {
    return LEFT
        + (RIGHT - LEFT) * (isCategorical ? (x + 0.5) / plot.categories().size() : x / maxX);
  }

  private double top(double y) {
    return BOTTOM - (BOTTOM - TOP) * Math.max(0, Math.min(1, y / maxY));
  }

  private void label(double x, double y, String anchor, String text) {
    write("<text x='%.1f' y='%.1f' text-anchor='%s'>%s</text>", x, y, anchor, escapeXml10(text));
  }

  private void write(String format, Object... values) {
    out.append(String.format(Locale.ROOT, format, values));
  }
}
