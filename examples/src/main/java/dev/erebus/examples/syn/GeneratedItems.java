package dev.erebus.examples.syn;

import dev.erebus.examples.source.Cursor;
import dev.erebus.examples.source.Generator;
import dev.erebus.examples.source.SplitMix;
import java.time.Duration;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/** Endless items, one per millisecond, so that an item's id is also its timestamp. */
public final class GeneratedItems implements Generator<Item> {
  private static final long serialVersionUID = 1L;

  private final long seed;
  private final int prunedPercent;

  public GeneratedItems(long seed, int prunedPercent) {
    this.seed = SplitMix.mix(seed);
    this.prunedPercent = prunedPercent;
  }

  @Override
  public TypeInformation<Item> type() {
    return TypeInformation.of(Item.class);
  }

  @Override
  public Duration watermarkStep() {
    return Duration.ofSeconds(10);
  }

  @Override
  public Cursor<Item> open() {
    return new Cursor<>() {
      private long id = -1;

      @Override
      public Item next() {
        long hash = SplitMix.mix(seed + ++id);
        boolean keep = SplitMix.below(100, hash, 0) >= prunedPercent;
        return new Item(id, keep, SplitMix.below(100, hash, 1), (hash >>> 32) * 0x1p-32);
      }

      @Override
      public long timestamp() {
        return id;
      }
    };
  }
}
