package dev.erebus.examples.table;

import static java.util.stream.Collectors.joining;

import de.siegmar.fastcsv.reader.CloseableIterator;
import de.siegmar.fastcsv.reader.CommentStrategy;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import dev.erebus.examples.common.BadInputException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;

/**
 * Streams the rows of a CSV file, which is gzip if its name ends in .gz. Every fault is a {@link
 * BadInputException} that names the file and the line.
 */
public final class Table implements AutoCloseable {
  private static final int BUFFER_BYTES = 1 << 16;
  private static final int MAX_QUOTED_CHARS = 60;

  /** The end of the year 9999. Anything later is likely to be in milliseconds. */
  private static final long MAX_EPOCH_SECONDS = 253_402_300_799L;

  /** As in 7.0, which data frames write. 7.000 is left out: it may mean seven thousand. */
  private static final Pattern ZERO_FRACTION = Pattern.compile("\\.00?$");

  /** A first cell such as #N/A or #DIV/0!, whose row must not be skipped as a comment. */
  private static final Pattern SPREADSHEET_ERROR = Pattern.compile("#(N/A|[A-Z/0]+[!?])[,\\t]");

  private final Path file;
  private final UnaryOperator<List<String>> rowOf;
  private final CloseableIterator<CsvRecord> records;
  private final Map<String, Integer> cellIndexes = new HashMap<>();
  private int width;
  private List<String> cells;
  private long line;

  /** Whether {@link #cells} holds the first row, which is read ahead to refuse an empty file. */
  private boolean isBeforeFirstRow = true;

  private Table(Path file, UnaryOperator<List<String>> rowOf) {
    this.file = file;
    this.rowOf = rowOf;
    if (!Files.isRegularFile(file)) {
      String fault = Files.exists(file) ? " is not a regular file" : " does not exist";
      throw new BadInputException(file + fault + "; expected a text file, plain or gzip");
    }
    try {
      this.records =
          CsvReader.builder()
              .detectBomHeader(true)
              .commentStrategy(CommentStrategy.READ)
              .acceptCharsAfterQuotes(false)
              .ofCsvRecord(bytesOf(file))
              .iterator();
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  private static InputStream bytesOf(Path file) throws IOException {
    InputStream stored = Files.newInputStream(file);
    boolean isGzip = file.toString().toLowerCase(Locale.ROOT).endsWith(".gz");
    try {
      return isGzip ? new GZIPInputStream(stored, BUFFER_BYTES) : stored;
    } catch (IOException e) {
      stored.close();
      throw e;
    }
  }

  /** Opens a file whose header names these columns, in any order and case, and perhaps others. */
  public static Table withHeader(Path file, String... columns) {
    return new Table(file, UnaryOperator.identity()).start(table -> table.readHeader(columns));
  }

  /**
   * Opens a file that has no header.
   *
   * @param rowOf turns the comma-separated cells of a line into a row, or into none to skip it
   * @param formats the accepted lists of columns, each of a different length
   */
  public static Table withoutHeader(
      Path file, UnaryOperator<List<String>> rowOf, List<List<String>> formats) {
    return new Table(file, rowOf).start(table -> table.chooseFormat(formats));
  }

  private Table start(Consumer<Table> nameColumns) {
    try {
      if (!readCells()) {
        throw new BadInputException(file + " is empty");
      }
      if (cells.get(0).indexOf('\0') >= 0) {
        throw new BadInputException(
            file
                + " is not text; a gzip file's name must end in .gz, and UTF-16 needs a byte order"
                + " mark");
      }
      width = cells.size();
      nameColumns.accept(this);
      return this;
    } catch (BadInputException e) {
      close();
      throw e;
    }
  }

  private void readHeader(String... columns) {
    for (String column : columns) {
      int[] indexes =
          IntStream.range(0, width)
              .filter(i -> cells.get(i).strip().equalsIgnoreCase(column))
              .toArray();
      if (indexes.length != 1) {
        throw badLine("a header that names each of " + List.of(columns) + " once");
      }
      cellIndexes.put(column, indexes[0]);
    }
    if (!readCells()) {
      throw new BadInputException(file + " has no rows; expected some below its header");
    }
  }

  private void chooseFormat(List<List<String>> formats) {
    List<String> columns =
        formats.stream()
            .filter(format -> format.size() == width)
            .findFirst()
            .orElseThrow(
                () ->
                    badLine(
                        "a row of "
                            + formats.stream().map(List::toString).collect(joining(" or "))));
    columns.forEach(column -> cellIndexes.put(column, columns.indexOf(column)));
  }

  /** Moves to the next row, and returns false if there is none. */
  public boolean nextRow() {
    if (!isBeforeFirstRow && !readCells()) {
      return false;
    }
    isBeforeFirstRow = false;
    if (cells.size() > width) {
      throw fault("found " + cells.size() + " cells; expected " + width);
    }
    return true;
  }

  /** Reads the next line that is neither blank nor a comment, less the empty cells at its end. */
  private boolean readCells() {
    try {
      while (records.hasNext()) {
        CsvRecord record = records.next();
        line = record.getStartingLineNumber();
        if (record.isComment()) {
          String comment = "#" + record.getField(0);
          if (SPREADSHEET_ERROR.matcher(comment).lookingAt()) {
            throw fault(quote(comment) + " starts with a spreadsheet's error; expected a value");
          }
          continue;
        }
        cells = rowOf.apply(record.getFields());
        while (!cells.isEmpty() && cells.get(cells.size() - 1).isBlank()) {
          cells = cells.subList(0, cells.size() - 1);
        }
        if (!cells.isEmpty()) {
          return true;
        }
      }
      return false;
    } catch (CsvParseException e) {
      throw new BadInputException(
          file
              + ", the row after line "
              + line
              + ": bad quoting; expected quotes around a whole cell");
    } catch (UncheckedIOException e) {
      throw unreadable(e.getCause());
    }
  }

  public String text(String column) {
    int index = cellIndexes.get(column);
    if (index >= cells.size()) {
      throw fault(column + " is missing; expected " + width + " cells");
    }
    return cells.get(index).strip();
  }

  public int integer(String column) {
    return (int) wholeNumber(column, Integer.MIN_VALUE, Integer.MAX_VALUE, "a 32-bit whole number");
  }

  public boolean zeroOrOne(String column) {
    return wholeNumber(column, 0, 1, "0 or 1") == 1;
  }

  /** Reads seconds since 1970, and returns milliseconds. */
  public long epochSecondsAsMillis(String column) {
    return 1000 * wholeNumber(column, 0, MAX_EPOCH_SECONDS, "whole seconds since 1970");
  }

  public double decimal(String column) {
    String cell = text(column);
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

  private long wholeNumber(String column, long min, long max, String expected) {
    String cell = text(column);
    if (cell.indexOf('.') >= 0) {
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
  public BadInputException badCell(String column, String expected) {
    return fault(column + " is " + quote(text(column)) + "; expected " + expected);
  }

  private BadInputException fault(String cause) {
    return new BadInputException(file + " line " + line + ": " + cause);
  }

  private BadInputException badLine(String expected) {
    return new BadInputException(
        file
            + " line "
            + line
            + " is "
            + quote(String.join(",", cells))
            + "; expected "
            + expected
            + ", separated by commas");
  }

  private BadInputException unreadable(IOException cause) {
    return new BadInputException(
        "cannot read "
            + file
            + " ("
            + cause
            + "); expected a whole text file, gzip only if named .gz");
  }

  private static String quote(String input) {
    boolean tooLong = input.length() > MAX_QUOTED_CHARS;
    return "'" + (tooLong ? input.substring(0, MAX_QUOTED_CHARS) + "..." : input) + "'";
  }

  @Override
  public void close() {
    try {
      records.close();
    } catch (IOException e) {
      throw unreadable(e);
    }
  }
}
