package dev.erebus.internal.record;

import java.util.Map;

/** A value that is named in the schema but is never read, and has no buffers. */
enum UnreadShape implements Shape {
  UNKNOWN("unknown"),
  REDACTED("redacted");

  private final String schemaName;

  UnreadShape(String schemaName) {
    this.schemaName = schemaName;
  }

  @Override
  public Object schema() {
    return schemaName;
  }

  @Override
  public Map<String, Object> inJava() {
    return Map.of("is", "unread");
  }

  @Override
  public int slotBits() {
    return 0;
  }

  @Override
  public Column newColumn(Layout layout) {
    return new UnreadColumn();
  }
}
