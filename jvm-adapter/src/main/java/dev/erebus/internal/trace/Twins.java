package dev.erebus.internal.trace;

import static org.apache.flink.shaded.asm9.org.objectweb.asm.Opcodes.ACC_FINAL;
import static org.apache.flink.shaded.asm9.org.objectweb.asm.Opcodes.ACC_PRIVATE;
import static org.apache.flink.shaded.asm9.org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static org.apache.flink.shaded.asm9.org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.apache.flink.shaded.asm9.org.objectweb.asm.Opcodes.ACC_SUPER;
import static org.apache.flink.shaded.asm9.org.objectweb.asm.Opcodes.ACC_SYNTHETIC;
import static org.apache.flink.shaded.asm9.org.objectweb.asm.Opcodes.ARETURN;
import static org.apache.flink.shaded.asm9.org.objectweb.asm.Opcodes.INVOKESPECIAL;
import static org.apache.flink.shaded.asm9.org.objectweb.asm.Opcodes.INVOKESTATIC;
import static org.apache.flink.shaded.asm9.org.objectweb.asm.Opcodes.RETURN;
import static org.apache.flink.shaded.asm9.org.objectweb.asm.Opcodes.V11;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.flink.shaded.asm9.org.objectweb.asm.ClassWriter;
import org.apache.flink.shaded.asm9.org.objectweb.asm.Type;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.AbstractInsnNode;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.ClassNode;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.MethodInsnNode;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.MethodNode;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** All the twins of one function's class, and its shell. Its subtasks share them. */
public final class Twins {
  static final String MARK = "$Traced";
  private static final Pattern MARKED = Pattern.compile("\\$Traced\\p{XDigit}+_\\d+$");
  private static final int MOST_BODIES = 300;

  /** A loader that outlives this copy of Erebus may still have the twins that it made. */
  private static final String COPY = Integer.toHexString(System.identityHashCode(Twins.class));

  private static final AtomicInteger CLASSES = new AtomicInteger();

  final Rules rules;
  final Classes classes;
  final Sites sites = new Sites();
  final Class<?> host;
  final @Nullable Class<?> self;

  /** How many arguments a root takes before Flink's own. */
  final int captures;

  final Map<String, String> tags;

  /** Why some method runs as it is; null if none does. */
  @Nullable String refusal;

  /** The goals of its {@code onTimer}; null if they are not known. */
  final @Nullable Set<String> outputsOfTimers;

  /** Whether some code that has no twin is handed the means to give output. */
  boolean givesUnseen;

  /** Whether some of its code may change state where no probe tells of it. */
  final boolean changesStateUnseen;

  private final Class<?> shell;
  private final Map<Class<?>, Lookup> lookups = new HashMap<>();
  private final Map<AbstractInsnNode, Site> stateSites = new HashMap<>();
  private int bodies;

  Twins(Target target, Rules rules) {
    this.rules = rules;
    host = target.host;
    self = target.self;
    tags = target.tags;
    classes = new Classes(host.getClassLoader(), rules);
    if (!classes.isUsers(host)) {
      throw new Refusal("its code is a library's");
    }
    Shell own = new Shell(target, this);
    captures = own.captures.size();
    Map<Method, Body> roots = new LinkedHashMap<>();
    for (Method method : own.traceable()) {
      attempt(
          () -> {
            Body root = new Body(this, host, own.glue(method), null, null);
            root.readCallees();
            roots.put(method, root);
          });
    }
    List<Body> read =
        roots.values().stream().flatMap(Body::withLambdas).collect(Collectors.toList());
    read.forEach(Handlers::requireNoFrames);
    if (Reach.ofConstructors(classes, read).calls().anyMatch(Handlers::readsTheStack)) {
      throw new Refusal("an object that it makes reads a stack trace, which would differ");
    }
    Reach whole = Reach.ofClass(classes, target.lambda == null ? host : Object.class);
    changesStateUnseen = whole.changesStateApartFrom(read);
    boolean fillsStateElsewhere =
        target.function instanceof CheckpointedFunction
            || refusal != null
            || changesStateUnseen
            || whole.calls().anyMatch(Calls::givesStateADefault);
    Origins origins =
        new Origins(List.copyOf(roots.values()), captures, rules, fillsStateElsewhere);
    Map<Method, MethodInsnNode> calls = new HashMap<>();
    roots.forEach(
        (method, root) ->
            attempt(
                () -> {
                  Probes probes = new Probes(root, origins);
                  probes.place();
                  calls.put(method, Twin.define(probes));
                }));
    if (calls.isEmpty()) {
      throw new Refusal(refusal != null ? refusal : "its code is a library's");
    }
    outputsOfTimers =
        refusal != null
            ? null
            : roots.entrySet().stream()
                .filter(root -> root.getKey().getName().equals("onTimer"))
                .flatMap(root -> Goals.of(root.getValue()).keySet().stream())
                .collect(Collectors.toSet());
    shell = define(host, own.write(calls), List.of());
    stateSites.clear();
    classes.forget();
  }

  private void attempt(Runnable work) {
    try {
      work.run();
    } catch (Refusal own) {
      refusal = refusal != null ? refusal : own.getMessage();
    }
  }

  /** The user's class that a stack frame's is, or is a twin of. */
  public static String originalOf(String className) {
    return MARKED.matcher(className).replaceFirst("");
  }

  Object shell(Target target, Trace trace) throws ReflectiveOperationException {
    return Shell.make(shell, target, trace);
  }

  /** Whether one more method may be read. */
  boolean takeBody() {
    return bodies++ < MOST_BODIES;
  }

  /** A test may name a read of state before that has its probe. */
  Site siteOf(AbstractInsnNode call, Supplier<Site> first) {
    return stateSites.computeIfAbsent(call, unused -> first.get());
  }

  static ClassNode newClass(Class<?> beside, Type parent) {
    ClassNode file = new ClassNode();
    String name = Type.getInternalName(beside) + MARK + COPY + "_" + CLASSES.incrementAndGet();
    file.visit(
        V11,
        ACC_PUBLIC | ACC_FINAL | ACC_SUPER | ACC_SYNTHETIC,
        name,
        null,
        parent.getInternalName(),
        null);
    return file;
  }

  static MethodNode constructor(ClassNode file) {
    Code code =
        new Code()
            .load(Code.OBJECT, 0)
            .add(new MethodInsnNode(INVOKESPECIAL, file.superName, "<init>", "()V"));
    return code.op(RETURN).asMethod(ACC_PUBLIC, "<init>", Type.VOID_TYPE, List.of());
  }

  /** Defines a class in the package of another, and has the JVM verify it now. */
  Class<?> define(Class<?> beside, ClassNode file, List<MethodHandle> handles) {
    ClassWriter out = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    file.accept(out);
    Handover.HANDLES.set(handles);
    try {
      Class<?> type =
          MethodHandles.privateLookupIn(beside, MethodHandles.lookup())
              .defineClass(out.toByteArray());
      return Class.forName(type.getName(), true, type.getClassLoader());
    } catch (ReflectiveOperationException | LinkageError e) {
      LoggerFactory.getLogger(Twins.class)
          .debug("The JVM rejected the traced copy of a function", e);
      throw new Refusal(
          "the JVM rejects the copy of its code (" + e.getClass().getSimpleName() + ")");
    } finally {
      Handover.HANDLES.remove();
    }
  }

  /**
   * Has all the access of a class's own code. One that is made from another loader cannot link a
   * lambda, so a class beside it makes this.
   */
  Lookup lookupIn(Class<?> owner) {
    return lookups.computeIfAbsent(
        owner,
        unused -> {
          ClassNode file = newClass(owner, Code.OBJECT);
          Type result = Type.getType(Lookup.class);
          Code code =
              new Code()
                  .add(
                      new MethodInsnNode(
                          INVOKESTATIC,
                          Type.getInternalName(MethodHandles.class),
                          "lookup",
                          Type.getMethodDescriptor(result)));
          file.methods.add(
              code.op(ARETURN).asMethod(ACC_PRIVATE | ACC_STATIC, "lookup", result, List.of()));
          try {
            Method lookup = define(owner, file, List.of()).getDeclaredMethod("lookup");
            lookup.setAccessible(true);
            return MethodHandles.privateLookupIn(owner, (Lookup) lookup.invoke(null));
          } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
          }
        });
  }
}
