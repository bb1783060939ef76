package dev.erebus.internal.record;

import java.lang.invoke.MethodHandle;
import java.lang.reflect.Field;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes all the attributes of a tuple. Each batch writer has a subclass of its own, which {@link
 * TupleWriterClass} generates.
 */
public abstract class TupleWriter {
  protected TupleWriter() {}

  protected abstract void write(Object tuple, int row) throws Throwable;

  /** The writing of one attribute, or of a tap's own columns. */
  static final class Step {
    /**
     * Has the type {@code (Object tuple, int row) void}, or with a region, {@code (Object) number}.
     */
    final MethodHandle handle;

    /** Where a field of a primitive number goes, with no more ado. Null for anything else. */
    final @Nullable Region region;

    /** That field. */
    final @Nullable Field field;

    Step(MethodHandle writer) {
      this(writer, null, null);
    }

    Step(MethodHandle handle, @Nullable Region region, @Nullable Field field) {
      this.handle = handle;
      this.region = region;
      this.field = field;
    }
  }

  static TupleWriter of(List<Step> steps) {
    try {
      return (TupleWriter) new TupleWriterClass(steps).define().getConstructor().newInstance();
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("cannot generate a writer of records", e);
    }
  }
}
