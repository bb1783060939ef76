package dev.erebus.examples.source;

/** The generators' randomness: a hash, so that a value depends on no earlier one. */
public final class SplitMix {
  private SplitMix() {}

  /** One step of SplitMix64. */
  public static long mix(long state) {
    long bits = state + 0x9e3779b97f4a7c15L;
    bits = (bits ^ (bits >>> 30)) * 0xbf58476d1ce4e5b9L;
    bits = (bits ^ (bits >>> 27)) * 0x94d049bb133111ebL;
    return bits ^ (bits >>> 31);
  }

  /** A number from 0 up to a small bound, made from one of the four quarters of a hash. */
  public static int below(int bound, long hash, int quarter) {
    return (int) ((hash >>> 16 * quarter & 0xffff) * bound >>> 16);
  }
}
