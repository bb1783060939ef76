package dev.erebus.examples.source;

import java.io.Serializable;
import java.time.Duration;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/** A finite run of records in time order, the same each time that it is opened. */
public interface Feed<T> extends Serializable {
  TypeInformation<T> type();

  /** How far event time moves between two watermarks. It should divide the query's windows. */
  Duration watermarkStep();

  /** Starts at the first record. This may be slow: it is never called on a task thread. */
  Cursor<T> open();

  /** Reads the first records, so that most faulty files are refused before a job is submitted. */
  default void checkStart() {
    try (Cursor<T> cursor = open()) {
      int remaining = 100_000;
      while (remaining > 0 && cursor.next() != null) {
        remaining--;
      }
    }
  }
}
