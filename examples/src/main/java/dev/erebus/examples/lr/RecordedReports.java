package dev.erebus.examples.lr;

import dev.erebus.examples.common.BadInputException;
import dev.erebus.examples.source.Cursor;
import dev.erebus.examples.source.Feed;
import dev.erebus.examples.table.TextFiles;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.regex.Pattern;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/**
 * Streams a Linear Road file: plain rows, or a java.util.logging log with a row in each message.
 * Logs are out of order, so the last five minutes are held back and sorted.
 */
public final class RecordedReports implements Feed<Report> {
  private static final long serialVersionUID = 1L;

  private static final int MAX_DISORDER_SECONDS = 300;
  private static final int COLUMNS = 15;
  private static final String LOG_PREFIX = "INFO: ";
  private static final Pattern LOG_HEADING = Pattern.compile("\\p{L}.* \\d+:\\d\\d:\\d\\d .*");
  private static final String EXPECTED =
      "expected 15 whole numbers between commas: type, time, vid, speed, xway, lane, dir, seg, pos"
          + " and six more";

  private final String file;

  public RecordedReports(Path file) {
    this.file = file.toAbsolutePath().toString();
  }

  @Override
  public TypeInformation<Report> type() {
    return TypeInformation.of(Report.class);
  }

  @Override
  public Duration watermarkStep() {
    return Duration.ofSeconds(30);
  }

  @Override
  public Cursor<Report> open() {
    try {
      return new Rows(TextFiles.open(Path.of(file)));
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  private BadInputException unreadable(IOException cause) {
    return new BadInputException(
        "cannot read " + file + " (" + cause + "); expected a whole text file, plain or gzip");
  }

  private static final class Row {
    final long line;
    final long second;
    final Report report;

    Row(long line, int[] cells) {
      this.line = line;
      this.second = cells[1];
      Place place = new Place(cells[4], cells[5], cells[6], cells[7], cells[8]);
      this.report = new Report(cells[0], cells[2], cells[3], place);
    }
  }

  private final class Rows implements Cursor<Report> {
    private final BufferedReader text;
    private final PriorityQueue<Row> held =
        new PriorityQueue<>(
            Comparator.<Row>comparingLong(row -> row.second).thenComparingLong(row -> row.line));
    private long line;
    private long newestSecond = -1;
    private long second;

    Rows(BufferedReader text) {
      this.text = text;
    }

    @Override
    public Report next() {
      boolean more = true;
      while (more && (held.isEmpty() || newestSecond - held.peek().second < MAX_DISORDER_SECONDS)) {
        more = readLine();
      }
      if (newestSecond < 0) {
        throw new BadInputException(file + " has no rows; " + EXPECTED);
      }
      Row row = held.poll();
      if (row == null) {
        return null;
      }
      second = row.second;
      return row.report;
    }

    private boolean readLine() {
      String content;
      try {
        content = text.readLine();
      } catch (IOException e) {
        throw unreadable(e);
      }
      if (content == null) {
        return false;
      }
      line++;
      if (content.startsWith(LOG_PREFIX)) {
        hold(content.substring(LOG_PREFIX.length()));
      } else if (!content.isBlank()
          && !content.startsWith("#")
          && !LOG_HEADING.matcher(content).matches()) {
        hold(content);
      }
      return true;
    }

    private void hold(String content) {
      Row row = new Row(line, numbers(content));
      long earliest = Math.max(0, newestSecond - MAX_DISORDER_SECONDS);
      if (row.second < earliest) {
        throw fault("time is " + row.second + "; expected " + earliest + " or later: sort by time");
      }
      newestSecond = Math.max(newestSecond, row.second);
      held.add(row);
    }

    private int[] numbers(String content) {
      String[] cells = content.split(",");
      if (cells.length != COLUMNS) {
        throw fault("found " + cells.length + " cells; " + EXPECTED);
      }
      int[] numbers = new int[COLUMNS];
      for (int i = 0; i < COLUMNS; i++) {
        try {
          numbers[i] = Integer.parseInt(cells[i].strip());
        } catch (NumberFormatException e) {
          throw fault("cell " + (i + 1) + " is not a 32-bit whole number; " + EXPECTED);
        }
      }
      return numbers;
    }

    private BadInputException fault(String cause) {
      return new BadInputException(file + " line " + line + ": " + cause);
    }

    @Override
    public long timestamp() {
      return second * 1000;
    }

    @Override
    public void close() {
      try {
        text.close();
      } catch (IOException e) {
        throw unreadable(e);
      }
    }
  }
}
