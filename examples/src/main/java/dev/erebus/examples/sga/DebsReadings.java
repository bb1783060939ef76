package dev.erebus.examples.sga;

import dev.erebus.examples.source.Cursor;
import dev.erebus.examples.source.Feed;
import dev.erebus.examples.table.Table;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/** Streams a file of the DEBS 2014 Grand Challenge, with or without its leading id column. */
public final class DebsReadings implements Feed<Reading> {
  private static final long serialVersionUID = 1L;

  private static final String ID = "id";
  private static final String TIMESTAMP = "timestamp";
  private static final String VALUE = "value";
  private static final String PROPERTY = "property";
  private static final String PLUG = "plug_id";
  private static final String HOUSEHOLD = "household_id";
  private static final String HOUSE = "house_id";

  private static final List<String> WITHOUT_ID =
      List.of(TIMESTAMP, VALUE, PROPERTY, PLUG, HOUSEHOLD, HOUSE);
  private static final List<String> WITH_ID =
      List.of(ID, TIMESTAMP, VALUE, PROPERTY, PLUG, HOUSEHOLD, HOUSE);

  private static final Pattern SPACES = Pattern.compile("\\s+");

  private final String file;

  public DebsReadings(Path file) {
    this.file = file.toAbsolutePath().toString();
  }

  @Override
  public TypeInformation<Reading> type() {
    return TypeInformation.of(Reading.class);
  }

  @Override
  public Duration watermarkStep() {
    return Duration.ofSeconds(1);
  }

  @Override
  public Cursor<Reading> open() {
    return new Rows(
        Table.withoutHeader(Path.of(file), DebsReadings::rowOf, List.of(WITH_ID, WITHOUT_ID)));
  }

  /** The data set is also published with spaces for commas, which makes each line one cell. */
  private static List<String> rowOf(List<String> cells) {
    return cells.size() == 1 ? List.of(SPACES.split(cells.get(0).strip())) : cells;
  }

  private static final class Rows implements Cursor<Reading> {
    private final Table table;
    private long timestamp;

    Rows(Table table) {
      this.table = table;
    }

    @Override
    public Reading next() {
      if (!table.nextRow()) {
        return null;
      }
      long previous = timestamp;
      timestamp = table.epochSecondsAsMillis(TIMESTAMP);
      // The full data set is far too large to sort here, and an earlier row would be dropped late.
      if (timestamp < previous) {
        throw table.badCell(TIMESTAMP, previous / 1000 + " or later: sort the file by time");
      }
      return new Reading(
          timestamp,
          table.decimal(VALUE),
          table.zeroOrOne(PROPERTY),
          table.integer(PLUG),
          table.integer(HOUSEHOLD),
          table.integer(HOUSE));
    }

    @Override
    public long timestamp() {
      return timestamp;
    }

    @Override
    public void close() {
      table.close();
    }
  }
}
