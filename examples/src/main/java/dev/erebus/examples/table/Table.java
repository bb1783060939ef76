package dev.erebus.examples.table;

import static java.util.stream.Collectors.toList;

import de.siegmar.fastcsv.reader.CommentStrategy;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import dev.erebus.examples.common.BadInputException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.CharBuffer;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/**
 * Streams the rows of a delimited text file, as people and spreadsheets save them. Every fault is a
 * {@link BadInputException} that names the file and the line.
 */
public final class Table implements AutoCloseable {
  private static final int PREVIEW_CHARS = 1 << 16;
  private static final int MAX_QUOTED_CHARS = 60;

  /** The end of the year 9999. Anything later is likely to be in milliseconds. */
  private static final long MAX_EPOCH_SECONDS = 253_402_300_799L;

  /** As in 7.0, which data frames write. 7.000 is left out: it may mean seven thousand. */
  private static final Pattern ZERO_FRACTION = Pattern.compile("[.,]00?$");

  private final Path file;
  private final BufferedReader text;
  private final Layout layout;
  private final Iterator<CsvRecord> records;
  private List<String> cells;
  private long line;
  private boolean hasRows;

  private Table(Path file, BufferedReader text, Layout layout) throws IOException {
    this.file = file;
    this.text = text;
    this.layout = layout;
    this.line = layout.linesAboveRows;
    for (int i = 0; i < layout.linesAboveRows; i++) {
      text.readLine();
    }
    this.records =
        CsvReader.builder()
            .fieldSeparator(layout.separator)
            .commentStrategy(CommentStrategy.READ)
            .acceptCharsAfterQuotes(false)
            .ofCsvRecord(text)
            .iterator();
  }

  /**
   * Opens a file, before its first row.
   *
   * @param columns those that will be read; a header may name them in any order, and others too
   * @param headerlessOrders the formats accepted without a header, each of a different width
   */
  public static Table open(Path file, List<Column> columns, List<List<Column>> headerlessOrders) {
    return open(file, UnaryOperator.identity(), columns, headerlessOrders);
  }

  /** The same, for a file whose text must first go through a filter that keeps its line numbers. */
  public static Table open(
      Path file,
      UnaryOperator<BufferedReader> filter,
      List<Column> columns,
      List<List<Column>> headerlessOrders) {
    try {
      BufferedReader text = filter.apply(TextFiles.open(file));
      try {
        return new Table(file, text, Layout.detect(file, preview(text), columns, headerlessOrders));
      } catch (IOException | RuntimeException e) {
        text.close();
        throw e;
      }
    } catch (IOException e) {
      throw unreadable(file, e);
    }
  }

  private static List<String> preview(BufferedReader text) throws IOException {
    CharBuffer start = CharBuffer.allocate(PREVIEW_CHARS);
    text.mark(PREVIEW_CHARS + 1);
    boolean more = true;
    while (more && start.hasRemaining()) {
      more = text.read(start) >= 0;
    }
    text.reset();
    return start.flip().toString().lines().collect(toList());
  }

  /** Moves to the next row that is not blank, and returns false if there is none. */
  public boolean nextRow() {
    try {
      while (records.hasNext()) {
        CsvRecord record = records.next();
        line = layout.linesAboveRows + record.getStartingLineNumber();
        if (record.isComment()) {
          String comment = "#" + record.getField(0);
          if (!Layout.isComment(comment)) {
            throw fault(quote(comment) + " starts with a spreadsheet's error; expected a value");
          }
          continue;
        }
        cells = Layout.cellsOf(record, layout.separator);
        if (cells.size() > layout.width) {
          throw fault("found " + cells.size() + " cells; expected " + layout.width);
        }
        if (!cells.isEmpty()) {
          hasRows = true;
          return true;
        }
      }
      if (!hasRows) {
        throw new BadInputException(file + " has no rows; expected some below its header");
      }
      return false;
    } catch (CsvParseException e) {
      throw new BadInputException(
          file
              + ", the row after line "
              + line
              + ": bad quoting; expected quotes around a whole cell");
    } catch (UncheckedIOException e) {
      throw unreadable(file, e.getCause());
    }
  }

  public String text(Column column) {
    int index = layout.indexOf(column);
    if (index >= cells.size()) {
      throw fault(column + " is missing; expected " + layout.width + " cells");
    }
    return cells.get(index).strip();
  }

  public int integer(Column column) {
    return (int) wholeNumber(column, Integer.MIN_VALUE, Integer.MAX_VALUE, "a 32-bit whole number");
  }

  public boolean zeroOrOne(Column column) {
    return wholeNumber(column, 0, 1, "0 or 1") == 1;
  }

  /** Reads seconds since 1970, and returns milliseconds. */
  public long epochSecondsAsMillis(Column column) {
    return 1000 * wholeNumber(column, 0, MAX_EPOCH_SECONDS, "whole seconds since 1970");
  }

  public double decimal(Column column) {
    String cell = layout.separator == ',' ? text(column) : text(column).replace(',', '.');
    double number;
    try {
      number = Double.parseDouble(cell);
    } catch (NumberFormatException e) {
      throw badCell(column, "a number such as 3.5");
    }
    // Java would also take NaN, Infinity and suffixes such as 3f.
    if (!Double.isFinite(number) || Character.isLetter(cell.charAt(cell.length() - 1))) {
      throw badCell(column, "a number such as 3.5");
    }
    return number;
  }

  private long wholeNumber(Column column, long min, long max, String expected) {
    String cell = text(column);
    if (cell.indexOf('.') >= 0 || cell.indexOf(',') >= 0) {
      cell = ZERO_FRACTION.matcher(cell).replaceFirst("");
    }
    long number;
    try {
      number = Long.parseLong(cell);
    } catch (NumberFormatException e) {
      throw badCell(column, expected);
    }
    if (number < min || number > max) {
      throw badCell(column, expected);
    }
    return number;
  }

  /** An exception to throw for a cell of the current row. */
  public BadInputException badCell(Column column, String expected) {
    return fault(column + " is " + quote(text(column)) + "; expected " + expected);
  }

  private BadInputException fault(String cause) {
    return new BadInputException(file + " line " + line + ": " + cause);
  }

  private static BadInputException unreadable(Path file, IOException cause) {
    return new BadInputException(
        "cannot read " + file + " (" + cause + "); expected a whole text file, plain or gzip");
  }

  static String quote(String input) {
    boolean tooLong = input.length() > MAX_QUOTED_CHARS;
    return "'" + (tooLong ? input.substring(0, MAX_QUOTED_CHARS) + "..." : input) + "'";
  }

  @Override
  public void close() {
    try {
      text.close();
    } catch (IOException e) {
      throw unreadable(file, e);
    }
  }
}
