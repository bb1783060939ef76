package dev.erebus.examples.table;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import dev.erebus.examples.common.BadInputException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Where a file's rows begin, what separates their cells, and which cell holds which column. */
final class Layout {
  /** The comma comes late: beside another separator it is a decimal comma. */
  private static final String SEPARATORS = ";\t|,";

  /** A first cell such as #N/A or #DIV/0!, whose row must not be skipped as a comment. */
  private static final Pattern SPREADSHEET_ERROR = Pattern.compile("#(N/A|[A-Z/0]+[!?])[;\t|,]");

  private static final int MAX_LINES_ABOVE_HEADER = 20;

  final int linesAboveRows;
  final char separator;
  final int width;
  private final Map<Column, Integer> cellIndexes;

  private Layout(int linesAboveRows, char separator, int width, Map<Column, Integer> cellIndexes) {
    this.linesAboveRows = linesAboveRows;
    this.separator = separator;
    this.width = width;
    this.cellIndexes = cellIndexes;
  }

  /** Finds a header among the first lines, or else the headerless order that fits the first row. */
  static Layout detect(
      Path file, List<String> lines, List<Column> columns, List<List<Column>> headerlessOrders) {
    int firstRow = 0;
    while (firstRow < lines.size() && isPreamble(lines.get(firstRow))) {
      firstRow++;
    }
    for (int i = 0; i < Math.min(lines.size(), firstRow + MAX_LINES_ABOVE_HEADER); i++) {
      List<String> headings = split(lines.get(i));
      if (columns.stream().allMatch(column -> headings.stream().anyMatch(column::isHeadedBy))) {
        Map<Column, Integer> indexes = new HashMap<>();
        for (Column column : columns) {
          indexes.put(column, onlyIndex(file + " line " + (i + 1), headings, column));
        }
        return new Layout(i + 1, separatorOf(lines.get(i)), headings.size(), indexes);
      }
    }

    String expected = "; expected " + describe(columns, headerlessOrders);
    if (firstRow == lines.size()) {
      throw new BadInputException(file + " is empty" + expected);
    }
    String line = lines.get(firstRow);
    List<String> cells = split(line);
    boolean holdsNumbers = cells.stream().anyMatch(cell -> cell.strip().matches("[\\d.,]+"));
    for (List<Column> order : headerlessOrders) {
      if (holdsNumbers && order.size() == cells.size()) {
        Map<Column, Integer> indexes = new HashMap<>();
        order.forEach(column -> indexes.put(column, order.indexOf(column)));
        return new Layout(firstRow, separatorOf(line), order.size(), indexes);
      }
    }
    throw new BadInputException(
        file + " line " + (firstRow + 1) + " is " + Table.quote(line) + expected);
  }

  int indexOf(Column column) {
    return cellIndexes.get(column);
  }

  /** A record's cells, less the empty ones that pad it: at its end, or between aligned columns. */
  static List<String> cellsOf(CsvRecord record, char separator) {
    List<String> cells = new ArrayList<>(record.getFieldCount());
    for (int i = 0; i < record.getFieldCount(); i++) {
      String cell = record.getField(i);
      if (separator != ' ' || !cell.isEmpty()) {
        cells.add(cell);
      }
    }
    while (!cells.isEmpty() && cells.get(cells.size() - 1).isBlank()) {
      cells.remove(cells.size() - 1);
    }
    return cells;
  }

  /** Blank lines, comments, and the line by which spreadsheets name their separator. */
  private static boolean isPreamble(String line) {
    return isComment(line) || line.startsWith("sep=") || split(line).isEmpty();
  }

  static boolean isComment(String line) {
    return line.startsWith("#") && !SPREADSHEET_ERROR.matcher(line).lookingAt();
  }

  private static char separatorOf(String line) {
    return (char) SEPARATORS.chars().filter(c -> line.indexOf(c) >= 0).findFirst().orElse(' ');
  }

  private static List<String> split(String line) {
    char separator = separatorOf(line);
    return CsvReader.builder().fieldSeparator(separator).ofCsvRecord(line).stream()
        .findFirst()
        .map(record -> cellsOf(record, separator))
        .orElse(List.of());
  }

  private static int onlyIndex(String place, List<String> headings, Column column) {
    List<Integer> indexes =
        IntStream.range(0, headings.size())
            .filter(i -> column.isHeadedBy(headings.get(i)))
            .boxed()
            .collect(toList());
    if (indexes.size() > 1) {
      throw new BadInputException(place + " names " + column + " more than once; expected it once");
    }
    return indexes.get(0);
  }

  private static String describe(List<Column> columns, List<List<Column>> headerlessOrders) {
    return "a header that names "
        + columns
        + headerlessOrders.stream().map(order -> ", or rows of " + order).collect(joining());
  }
}
