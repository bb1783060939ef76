package dev.erebus.examples.source;

import java.time.Duration;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/** The start of a generator's output. */
final class FirstRecords<T> implements Generator<T> {
  private static final long serialVersionUID = 1L;

  private final Generator<T> generator;
  private final long records;

  FirstRecords(Generator<T> generator, long records) {
    this.generator = generator;
    this.records = records;
  }

  @Override
  public TypeInformation<T> type() {
    return generator.type();
  }

  @Override
  public Duration watermarkStep() {
    return generator.watermarkStep();
  }

  @Override
  public Cursor<T> open() {
    Cursor<T> all = generator.open();
    return new Cursor<>() {
      private long remaining = records;

      @Override
      public T next() {
        return remaining-- > 0 ? all.next() : null;
      }

      @Override
      public long timestamp() {
        return all.timestamp();
      }
    };
  }
}
