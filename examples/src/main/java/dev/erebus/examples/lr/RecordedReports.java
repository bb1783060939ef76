package dev.erebus.examples.lr;

import dev.erebus.examples.source.Cursor;
import dev.erebus.examples.source.Feed;
import dev.erebus.examples.table.Table;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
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
  private static final String TYPE = "type";
  private static final String TIME = "time";
  private static final String VID = "vid";
  private static final String SPEED = "speed";
  private static final String XWAY = "xway";
  private static final String LANE = "lane";
  private static final String DIR = "dir";
  private static final String SEG = "seg";
  private static final String POS = "pos";
  private static final List<String> COLUMNS =
      List.of(
          TYPE, TIME, VID, SPEED, XWAY, LANE, DIR, SEG, POS, "qid", "sinit", "send", "dow", "tod",
          "day");

  private static final String LOG_LEVEL = "INFO: ";
  private static final Pattern LOG_HEADING = Pattern.compile("\\p{L}.* \\d+:\\d\\d:\\d\\d .*");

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
    return new Rows(Table.withoutHeader(Path.of(file), RecordedReports::rowOf, List.of(COLUMNS)));
  }

  /** Drops what a log adds to a row: a dated line above it, and a level before it. */
  private static List<String> rowOf(List<String> cells) {
    if (cells.get(0).startsWith(LOG_LEVEL)) {
      List<String> row = new ArrayList<>(cells);
      row.set(0, cells.get(0).substring(LOG_LEVEL.length()));
      return row;
    }
    return LOG_HEADING.matcher(String.join(",", cells)).matches() ? List.of() : cells;
  }

  private static final class Row {
    final long number;
    final long second;
    final Report report;

    Row(long number, Table table) {
      this.number = number;
      this.second = table.integer(TIME);
      Place place =
          new Place(
              table.integer(XWAY),
              table.integer(LANE),
              table.integer(DIR),
              table.integer(SEG),
              table.integer(POS));
      this.report =
          new Report(table.integer(TYPE), table.integer(VID), table.integer(SPEED), place);
    }
  }

  private static final class Rows implements Cursor<Report> {
    private final Table table;
    private final PriorityQueue<Row> held =
        new PriorityQueue<>(
            Comparator.<Row>comparingLong(row -> row.second).thenComparingLong(row -> row.number));
    private long rows;
    private long newestSecond;
    private long second;

    Rows(Table table) {
      this.table = table;
    }

    @Override
    public Report next() {
      while ((held.isEmpty() || newestSecond - held.peek().second < MAX_DISORDER_SECONDS)
          && table.nextRow()) {
        hold(new Row(rows++, table));
      }
      Row row = held.poll();
      if (row == null) {
        return null;
      }
      second = row.second;
      return row.report;
    }

    private void hold(Row row) {
      long earliest = Math.max(0, newestSecond - MAX_DISORDER_SECONDS);
      if (row.second < earliest) {
        throw table.badCell(TIME, earliest + " or later: sort the file by time");
      }
      newestSecond = Math.max(newestSecond, row.second);
      held.add(row);
    }

    @Override
    public long timestamp() {
      return second * 1000;
    }

    @Override
    public void close() {
      table.close();
    }
  }
}
