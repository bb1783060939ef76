package dev.erebus.internal.record;

import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandle;
import java.util.function.Supplier;

/**
 * Calls the handle that writes a tuple. The JIT inlines a handle only from a static final field, so
 * each gets its own copy of one small class. That saves an indirect jump per tuple wherever one
 * input records most of them.
 */
public abstract class TupleWriter {
  protected TupleWriter() {}

  protected abstract void write(Object tuple, int row) throws Throwable;

  /**
   * Makes a writer that calls the handle. {@code handle} has the type {@code (Object tuple, int
   * row) void}.
   */
  static TupleWriter of(MethodHandle handle) {
    try {
      return (TupleWriter) new Holder(handle).defineCopy().getConstructor().newInstance();
    } catch (IOException | ReflectiveOperationException e) {
      throw new IllegalStateException("cannot load a copy of " + Template.class, e);
    }
  }

  /** The class that is copied for each handle. Only its copies are ever initialised. */
  public static final class Template extends TupleWriter {
    private static final MethodHandle HANDLE =
        (MethodHandle) ((Supplier<?>) Template.class.getClassLoader()).get();

    @Override
    protected void write(Object tuple, int row) throws Throwable {
      HANDLE.invokeExact(tuple, row);
    }
  }

  /** The loader of one copy, which is collected with its writer. */
  private static final class Holder extends ClassLoader implements Supplier<MethodHandle> {
    private final MethodHandle handle;

    Holder(MethodHandle handle) {
      super(TupleWriter.class.getClassLoader());
      this.handle = handle;
    }

    Class<?> defineCopy() throws IOException {
      String name = Template.class.getName();
      try (InputStream file = getParent().getResourceAsStream(name.replace('.', '/') + ".class")) {
        byte[] code = file.readAllBytes();
        return defineClass(name, code, 0, code.length);
      }
    }

    @Override
    public MethodHandle get() {
      return handle;
    }
  }
}
