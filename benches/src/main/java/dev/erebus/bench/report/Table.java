package dev.erebus.bench.report;

import dev.erebus.bench.stats.Ratio;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Rows of text, of which the first holds the headings. */
public record Table(List<List<String>> rows) {
  private static final String ABSENT = "-";

  public static Table headed(Object... headings) {
    return new Table(new ArrayList<>()).add(headings);
  }

  /** Formats numbers and ratios. */
  public Table add(Object... cells) {
    rows.add(Stream.of(cells).map(Table::text).toList());
    return this;
  }

  /** Padded, so that it also reads well in a terminal. */
  public String markdown() {
    int[] widths = new int[rows.get(0).size()];
    for (List<String> row : rows) {
      for (int column = 0; column < widths.length; column++) {
        widths[column] = Math.max(widths[column], Math.max(3, row.get(column).length()));
      }
    }
    List<String> lines = new ArrayList<>();
    for (List<String> row : rows) {
      StringBuilder line = new StringBuilder("|");
      for (int column = 0; column < widths.length; column++) {
        line.append(
            String.format(" %-" + widths[column] + "s |", row.get(column).replace("|", "\\|")));
      }
      lines.add(line.toString());
    }
    lines.add(1, lines.get(0).replaceAll("[^|]", "-"));
    return lines.stream().collect(Collectors.joining("\n", "", "\n"));
  }

  static String number(double value) {
    if (!Double.isFinite(value)) {
      return ABSENT;
    }
    double size = Math.abs(value);
    return String.format(
        Locale.ROOT,
        size >= 100 || value == Math.rint(value)
            ? "%,.0f"
            : size >= 10 ? "%.1f" : size >= 0.1 ? "%.2f" : "%.4f",
        value);
  }

  private static String text(Object cell) {
    if (cell instanceof Ratio ratio) {
      if (!Double.isFinite(ratio.value())) {
        return ABSENT;
      }
      String format = Double.isNaN(ratio.low()) ? "%.3f" : "%.3f (%.2f to %.2f)";
      return String.format(Locale.ROOT, format, ratio.value(), ratio.low(), ratio.high());
    }
    return cell instanceof Number value ? number(value.doubleValue()) : String.valueOf(cell);
  }
}
