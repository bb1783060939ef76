package dev.erebus.bench.report;

import dev.erebus.bench.stats.Ratio;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Named series of points. If there are categories, x is an index into them. */
public record Plot(
    String title, String axis, List<String> categories, Map<String, List<Point>> series) {
  /** Low and high are NaN where there is no interval. */
  public record Point(double x, double y, double low, double high) {}

  public static Plot of(String title, String axis) {
    return new Plot(title, axis, new ArrayList<>(), new LinkedHashMap<>());
  }

  public void add(String name, double x, double y) {
    add(name, new Point(x, y, Double.NaN, Double.NaN));
  }

  public void add(String name, String category, Ratio ratio) {
    add(name, category, ratio.value(), ratio.low(), ratio.high());
  }

  public void add(String name, String category, double y, double low, double high) {
    if (!categories.contains(category)) {
      categories.add(category);
    }
    add(name, new Point(categories.indexOf(category), y, low, high));
  }

  private void add(String name, Point point) {
    if (Double.isFinite(point.y())) {
      series.computeIfAbsent(name, unused -> new ArrayList<>()).add(point);
    }
  }
}
