package dev.erebus.internal.flink;

import dev.erebus.internal.record.StepCells;
import dev.erebus.internal.runtime.Orders.Trait;
import dev.erebus.internal.runtime.Recorder;
import dev.erebus.internal.runtime.Watch;
import dev.erebus.internal.trace.Trace;
import dev.erebus.internal.trace.Traced;
import java.util.List;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.util.function.SupplierWithException;
import org.apache.flink.util.function.ThrowingRunnable;
import org.jspecify.annotations.Nullable;

/**
 * Has Flink call one of the user's functions through its twins. Until it is started, and with
 * tracing off, its calls have no steps.
 */
public final class Tracer {
  private static final List<String> FIELDS =
      List.of(
          "userFunction",
          "wrappedFunction",
          "windowFunction",
          "nestedTrigger",
          "flatSelectFunction");

  private final Recorder recorder;
  private final Watch watch;
  private Traced traced = Traced.not(this, "it has not been started");

  // Where Flink keeps the function. The holder is null while nothing has been put in its place.
  private @Nullable Object holder;
  private String field = "";
  private @Nullable Object original;

  public Tracer(Recorder recorder, Watch watch) {
    this.recorder = recorder;
    this.watch = watch;
  }

  /** Traces the function of an operator that has opened, if that is the user's. */
  public void start(StreamOperator<?> opened, Trace.Listener listener) {
    start(opened, opened, "userFunction", listener);
  }

  /** The same for its trigger. */
  public void startOnTrigger(StreamOperator<?> opened) {
    start(opened, opened, "trigger", new Trace.Listener() {});
  }

  /** Traces one more of the operator's functions, for a caller that calls the shell itself. */
  public Traced apart(StreamOperator<?> opened, Object function) {
    return watch.has(Trait.TRACED) && Functions.isUsers(function)
        ? Traced.of(function, watch.rules(Functions::isUsersClass), new StateNames(opened))
        : Traced.not(function, "it is not to be traced");
  }

  /** Traces a source's decoder, which Flink may have wrapped. */
  void startOnDecoder(Object source, String decoderField) {
    Object decoder = Reflection.get(source, decoderField);
    Innards.of(decoder).stream()
        .filter(
            part -> part.field.endsWith("eserializationSchema") && !Functions.isUsers(part.holder))
        .filter(part -> !Functions.isUsers(decoder) && Functions.isUsers(part.value))
        .findFirst()
        .ifPresentOrElse(
            part -> start(source, part.holder, part.field, new Trace.Listener() {}),
            () -> start(source, source, decoderField, new Trace.Listener() {}));
  }

  private void start(Object operator, Object outer, String outerField, Trace.Listener listener) {
    Object function = watch.has(Trait.TRACED) ? Reflection.path(outer, outerField) : null;
    if (function == null) {
      return;
    }
    if (!Functions.isUsers(function)) {
      FIELDS.stream()
          .filter(inner -> Reflection.has(function, inner))
          .findFirst()
          .ifPresentOrElse(
              inner -> start(operator, function, inner, listener),
              () ->
                  watch.noteTracing(
                      outer == operator && outerField.equals("userFunction")
                          ? "its code is a library's"
                          : null,
                      null));
      return;
    }
    watch.safely(
        "cannot trace a function",
        () -> {
          traced =
              Traced.of(function, watch.rules(Functions::isUsersClass), new StateNames(operator));
          traced.listen(listener);
          if (traced.shell != function) {
            Reflection.set(outer, outerField, traced.shell);
            holder = outer;
            field = outerField;
            original = function;
          }
          boolean isPartial = traced.refusal == null && traced.givesUnseen();
          watch.noteTracing(
              isPartial
                  ? "it emits from code that Erebus has not copied, such as a lambda"
                  : traced.refusal,
              traced.outputsOfTimers());
        });
  }

  /**
   * Does something with the user's own function in its place. Flink goes by that object's
   * interfaces when it takes a snapshot, tells of a checkpoint, finishes and closes.
   */
  public <T> T withOriginal(SupplierWithException<T, Exception> work) throws Exception {
    put(original);
    try {
      return work.get();
    } finally {
      put(traced.shell);
    }
  }

  /** As {@link #withOriginal}, for work that gives nothing. */
  public void runWithOriginal(ThrowingRunnable<Exception> work) throws Exception {
    withOriginal(
        () -> {
          work.run();
          return this;
        });
  }

  private void put(@Nullable Object function) {
    if (holder != null) {
      Reflection.set(holder, field, function);
    }
  }

  /** Called before each call of the function. One that runs as it is has no steps to forget. */
  public void begin() {
    if (holder != null) {
      traced.begin();
    }
  }

  public boolean isOn() {
    return holder != null;
  }

  public boolean hasSteps() {
    return traced.hasSteps();
  }

  /**
   * Whether the call gave up a part of its main output, in a loop or by a test after some output.
   */
  public boolean hasLeftOutAPart() {
    return traced.hasPassedOver() || traced.hasHeldBack();
  }

  public boolean hasPassedOver() {
    return traced.hasPassedOver();
  }

  /**
   * The steps of the last call from {@code first} on, to be recorded before this is called again.
   */
  public @Nullable List<StepCells> steps(int first) {
    try {
      return holder != null && recorder.isRecording() ? traced.steps(first) : null;
    } catch (RuntimeException | Error e) {
      recorder.switchOff(e);
      return null;
    }
  }
}
