package dev.erebus.internal.record;

import java.util.Date;
import java.util.Map;

/** A class that is a {@link TimeClass}. */
final class TimeShape implements Shape {
  private static final long serialVersionUID = 1L;

  private final Class<?> type;
  private final TimeClass time;

  TimeShape(Class<?> type, TimeClass time) {
    this.type = type;
    this.time = time;
  }

  @Override
  public Object schema() {
    return time.schema;
  }

  @Override
  public Map<String, Object> inJava() {
    return LeafShape.inJava(type, schema(), Date.class.isAssignableFrom(type));
  }

  @Override
  public int slotBits() {
    return LeafShape.LONG.slotBits() + LeafShape.INT.slotBits();
  }

  @Override
  public Column newColumn(Layout layout) {
    return new TimeColumn(layout, time);
  }
}
