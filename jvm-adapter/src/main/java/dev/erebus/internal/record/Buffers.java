package dev.erebus.internal.record;

import java.util.Arrays;
import java.util.List;

/**
 * A batch's arrays as the engine takes them: by their kind, and each kind in the order of the
 * schema.
 */
public final class Buffers {
  /**
   * Null stands for a validity bitmap with every bit set, or a bitmap of unknown rows with none.
   */
  public final byte[][] bitmaps;

  public final int[][] ints;
  public final long[][] longs;
  public final char[][] texts;

  private final List<Region> regions;
  private final List<Dictionary> dictionaries;

  Buffers(List<Region> regions, List<Dictionary> dictionaries) {
    this.regions = regions;
    this.dictionaries = dictionaries;
    bitmaps = new byte[count(Region.Bits.class)][];
    ints = new int[count(Region.Ints.class)][];
    longs = new long[count(Region.Longs.class)][];
    texts = new char[dictionaries.size()][];
  }

  private int count(Class<?> kind) {
    return (int) regions.stream().filter(kind::isInstance).count();
  }

  /** Takes the arrays that the columns have now. */
  Buffers refreshed() {
    for (int at = 0, bitmap = 0, narrow = 0, wide = 0; at < regions.size(); at++) {
      Region region = regions.get(at);
      if (region instanceof Region.Bits) {
        Region.Bits bits = (Region.Bits) region;
        bitmaps[bitmap++] = bits.isPreset ? null : bits.values;
      } else if (region instanceof Region.Ints) {
        ints[narrow++] = ((Region.Ints) region).values;
      } else {
        longs[wide++] = ((Region.Longs) region).values;
      }
    }
    for (int at = 0; at < texts.length; at++) {
      texts[at] = dictionaries.get(at).chars();
    }
    return this;
  }

  /** Lets go of the arrays, so that those that have been replaced can be collected. */
  void forget() {
    for (Object[] kind : new Object[][] {bitmaps, ints, longs, texts}) {
      Arrays.fill(kind, null);
    }
  }
}
