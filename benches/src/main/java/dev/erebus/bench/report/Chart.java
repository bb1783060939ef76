package dev.erebus.bench.report;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.erebus.bench.report.Plot.Point;
import dev.erebus.bench.run.Json;
import java.util.List;

/**
 * Describes a plot to Apache ECharts, which draws it in the reader's browser. Java's chart
 * libraries need fonts on the machine that measures, and servers often have none.
 */
final class Chart {
  /** How far apart a category's series are, as a share of its width, so that intervals show. */
  private static final double SPACING = 0.08;

  private static final List<String> COLOURS =
      List.of("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#444444");

  private Chart() {}

  /** The argument of ECharts' {@code setOption}, as JSON. */
  static String of(Plot plot) {
    boolean isCategorical = !plot.categories().isEmpty();
    ObjectNode chart = Json.MAPPER.createObjectNode().put("animation", false);
    chart.putObject("title").put("text", plot.title()).putObject("textStyle").put("fontSize", 13);
    chart.putObject("legend").put("top", 275).put("icon", "rect");
    chart.putObject("grid").put("left", 84).put("right", 30).put("top", 35).put("height", 195);
    chart.putObject("yAxis").putObject("axisLine").put("onZero", false);
    chart.putPOJO("color", COLOURS);

    // The points lie on an axis of numbers. If there are categories, their axis is shown instead.
    ArrayNode axes = chart.putArray("xAxis");
    ObjectNode shown = axes.addObject().put("type", "value");
    if (isCategorical) {
      shown.put("show", false).put("min", -0.5).put("max", plot.categories().size() - 0.5);
      shown = axes.addObject().put("position", "bottom").putPOJO("data", plot.categories());
      shown.putObject("axisLabel").put("interval", 0).put("fontSize", 11);
    }
    shown.put("name", plot.axis()).put("nameLocation", "middle").put("nameGap", 25);

    ArrayNode lines = chart.putArray("series");
    double shift = isCategorical ? -SPACING * (plot.series().size() - 1) / 2 : 0;
    for (String name : plot.series().keySet()) {
      // Lines of one name share a colour. A null parts one interval from the next.
      ArrayNode values = addLine(lines, name, isCategorical, isCategorical ? 0.3 : 1);
      ArrayNode intervals = addLine(lines, name, false, 1);
      for (Point point : plot.series().get(name)) {
        double x = point.x() + shift;
        values.addPOJO(List.of(x, point.y()));
        if (Double.isFinite(point.low() + point.high())) {
          intervals
              .addPOJO(List.of(x, Math.max(0, point.low())))
              .addPOJO(List.of(x, point.high()))
              .addNull();
        }
      }
      shift += isCategorical ? SPACING : 0;
    }
    return chart.toString();
  }

  /** Returns the new line's list of points. */
  private static ArrayNode addLine(ArrayNode lines, String name, boolean hasDots, double opacity) {
    ObjectNode line = lines.addObject().put("type", "line").put("name", name);
    line.put("symbol", hasDots ? "circle" : "none").put("symbolSize", 6);
    line.putObject("lineStyle").put("opacity", opacity);
    return line.putArray("data");
  }
}
