package dev.erebus.internal.record;

import java.util.Locale;
import java.util.Map;

/** A value whose parts are known only once it is there, recorded as JSON. */
enum JsonShape implements Shape {
  ANY,
  JACKSON,
  AVRO;

  @Override
  public Object schema() {
    return "json";
  }

  @Override
  public Map<String, Object> inJava() {
    return this == ANY
        ? Map.of("is", "json")
        : Map.of("is", "json", "library", name().toLowerCase(Locale.ROOT));
  }

  @Override
  public int slotBits() {
    return LeafShape.STRING.slotBits();
  }

  @Override
  public Column newColumn(Layout layout) {
    return new ConvertingColumn(LeafShape.STRING.newColumn(layout), new JsonText()::of);
  }

  /** There is no telling what it holds. */
  @Override
  public Shape redact(String path, Redaction redaction) {
    return redaction.isEmpty() ? this : UnreadShape.REDACTED;
  }
}
