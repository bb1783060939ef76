package dev.erebus.internal.record;

/**
 * The values of a tap's own columns for its next row, by the number of the column. A writer reads
 * them at each append, from {@link #longs} if the column is of longs, and else from {@link
 * #objects}.
 */
public final class Cells {
  public final long[] longs;
  public final Object[] objects;

  public Cells(int columns) {
    longs = new long[columns];
    objects = new Object[columns];
  }

  static long longAt(int column, Object cells) {
    return ((Cells) cells).longs[column];
  }

  static Object objectAt(int column, Object cells) {
    return ((Cells) cells).objects[column];
  }
}
