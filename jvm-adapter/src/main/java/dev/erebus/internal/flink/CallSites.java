package dev.erebus.internal.flink;

import java.lang.StackWalker.StackFrame;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.api.dag.Transformation;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The lines that added a job's sources and sinks. Flink reads the default parallelism just before
 * it numbers such a transformation, which is the moment to look at the stack.
 */
final class CallSites {
  private static final Set<String> ADDERS = Set.of("addSource", "fromSource", "addSink", "sinkTo");

  private final Map<Integer, String> byTransformation = new HashMap<>();

  /**
   * Called whenever the default parallelism is read. That is the job's own call, so it never
   * throws.
   */
  void note() {
    try {
      noteIfAdding();
    } catch (RuntimeException | LinkageError e) {
      LoggerFactory.getLogger(CallSites.class)
          .debug("Erebus cannot tell which line of the job made this call", e);
    }
  }

  private synchronized void noteIfAdding() {
    String line =
        StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
            .walk(frames -> addingLine(frames.iterator()));
    if (line != null) {
      AtomicInteger last = (AtomicInteger) Reflection.getStatic(Transformation.class, "ID_COUNTER");
      byTransformation.put(last.get() + 1, line);
    }
  }

  private static @Nullable String addingLine(Iterator<StackFrame> frames) {
    boolean isAdding = false;
    while (frames.hasNext()) {
      StackFrame frame = frames.next();
      if (Functions.isUsersClass(frame.getDeclaringClass())) {
        boolean hasLine = frame.getFileName() != null && frame.getLineNumber() > 0;
        return isAdding && hasLine ? frame.getFileName() + ":" + frame.getLineNumber() : null;
      }
      isAdding |= ADDERS.contains(frame.getMethodName());
    }
    return null;
  }

  synchronized @Nullable String of(Transformation<?> transformation) {
    return byTransformation.get(transformation.getId());
  }
}
