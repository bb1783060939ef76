package dev.erebus.internal.record;

import static org.apache.flink.shaded.asm9.org.objectweb.asm.Opcodes.AALOAD;
import static org.apache.flink.shaded.asm9.org.objectweb.asm.Opcodes.ACC_FINAL;
import static org.apache.flink.shaded.asm9.org.objectweb.asm.Opcodes.ACC_PROTECTED;
import static org.apache.flink.shaded.asm9.org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static org.apache.flink.shaded.asm9.org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.apache.flink.shaded.asm9.org.objectweb.asm.Opcodes.ALOAD;
import static org.apache.flink.shaded.asm9.org.objectweb.asm.Opcodes.CHECKCAST;
import static org.apache.flink.shaded.asm9.org.objectweb.asm.Opcodes.DUP;
import static org.apache.flink.shaded.asm9.org.objectweb.asm.Opcodes.GETFIELD;
import static org.apache.flink.shaded.asm9.org.objectweb.asm.Opcodes.GETSTATIC;
import static org.apache.flink.shaded.asm9.org.objectweb.asm.Opcodes.IASTORE;
import static org.apache.flink.shaded.asm9.org.objectweb.asm.Opcodes.ILOAD;
import static org.apache.flink.shaded.asm9.org.objectweb.asm.Opcodes.INVOKEINTERFACE;
import static org.apache.flink.shaded.asm9.org.objectweb.asm.Opcodes.INVOKESPECIAL;
import static org.apache.flink.shaded.asm9.org.objectweb.asm.Opcodes.INVOKESTATIC;
import static org.apache.flink.shaded.asm9.org.objectweb.asm.Opcodes.INVOKEVIRTUAL;
import static org.apache.flink.shaded.asm9.org.objectweb.asm.Opcodes.LASTORE;
import static org.apache.flink.shaded.asm9.org.objectweb.asm.Opcodes.PUTSTATIC;
import static org.apache.flink.shaded.asm9.org.objectweb.asm.Opcodes.RETURN;
import static org.apache.flink.shaded.asm9.org.objectweb.asm.Opcodes.SIPUSH;
import static org.apache.flink.shaded.asm9.org.objectweb.asm.Opcodes.V11;

import dev.erebus.internal.record.TupleWriter.Step;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.flink.shaded.asm9.org.objectweb.asm.ClassWriter;
import org.apache.flink.shaded.asm9.org.objectweb.asm.MethodVisitor;
import org.apache.flink.shaded.asm9.org.objectweb.asm.Type;

/**
 * Generates one {@link TupleWriter}, and is its class loader, which is collected with it.
 *
 * <p>A public field of a number is loaded and stored by plain bytecode, which is quick even before
 * the optimising compiler has come to it. All else goes through method handles in static final
 * fields, since the JIT inlines no others.
 */
final class TupleWriterClass extends ClassLoader implements Supplier<Object[]> {
  private static final String NAME = "dev/erebus/generated/Writer";
  private static final String WRITES = "(Ljava/lang/Object;I)V";
  private static final String HANDLE = Type.getInternalName(MethodHandle.class);

  /** The JIT stops inlining in a very large method, so wide tuples are written in parts. */
  private static final int STEPS_PER_PART = 16;

  private final List<Step> steps;

  /** What the class takes into its static fields as it is initialised, by their numbers. */
  private final List<Object> constants = new ArrayList<>();

  /** The job's classes that it names, which our own loader may not see. */
  private final Map<String, Class<?>> named = new HashMap<>();

  TupleWriterClass(List<Step> steps) {
    super(TupleWriter.class.getClassLoader());
    this.steps = steps;
  }

  @Override
  public Object[] get() {
    return constants.toArray();
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    return named.containsKey(name) ? named.get(name) : super.loadClass(name, resolve);
  }

  Class<?> define() {
    ClassWriter file = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    String parent = Type.getInternalName(TupleWriter.class);
    file.visit(V11, ACC_PUBLIC | ACC_FINAL, NAME, null, parent, null);
    method(
        file.visitMethod(ACC_PUBLIC, "<init>", "()V", null, null),
        code -> {
          code.visitVarInsn(ALOAD, 0);
          code.visitMethodInsn(INVOKESPECIAL, parent, "<init>", "()V", false);
        });
    MethodVisitor write = file.visitMethod(ACC_PROTECTED, "write", WRITES, null, null);
    if (steps.size() <= STEPS_PER_PART) {
      method(write, code -> steps.forEach(step -> writeStep(step, code, 1)));
    } else {
      method(write, code -> writeInParts(file, code));
    }
    method(
        file.visitMethod(ACC_STATIC, "<clinit>", "()V", null, null),
        code -> initialise(file, code));
    byte[] bytes = file.toByteArray();
    return defineClass(NAME.replace('/', '.'), bytes, 0, bytes.length);
  }

  private static void method(MethodVisitor code, Consumer<MethodVisitor> body) {
    code.visitCode();
    body.accept(code);
    code.visitInsn(RETURN);
    code.visitMaxs(0, 0);
    code.visitEnd();
  }

  private void writeInParts(ClassWriter file, MethodVisitor code) {
    for (int first = 0; first < steps.size(); first += STEPS_PER_PART) {
      List<Step> part = steps.subList(first, Math.min(first + STEPS_PER_PART, steps.size()));
      method(
          file.visitMethod(ACC_STATIC, "from" + first, WRITES, null, null),
          own -> part.forEach(step -> writeStep(step, own, 0)));
      code.visitVarInsn(ALOAD, 1);
      code.visitVarInsn(ILOAD, 2);
      code.visitMethodInsn(INVOKESTATIC, NAME, "from" + first, WRITES, false);
    }
  }

  /** {@code tuple} is the number of the local variable that holds it. The row is in the next. */
  private void writeStep(Step step, MethodVisitor code, int tuple) {
    if (step.region == null || step.field == null) {
      load(step.handle, code);
      code.visitVarInsn(ALOAD, tuple);
      code.visitVarInsn(ILOAD, tuple + 1);
      code.visitMethodInsn(INVOKEVIRTUAL, HANDLE, "invokeExact", WRITES, false);
      return;
    }
    boolean isWide = step.region instanceof Region.Longs;
    load(step.region, code);
    code.visitFieldInsn(
        GETFIELD, Type.getInternalName(step.region.getClass()), "values", isWide ? "[J" : "[I");
    code.visitVarInsn(ILOAD, tuple + 1);
    readField(step.field, step.handle, code, tuple);
    if (step.field.getType() == double.class) {
      code.visitMethodInsn(INVOKESTATIC, "java/lang/Double", "doubleToRawLongBits", "(D)J", false);
    } else if (step.field.getType() == float.class) {
      code.visitMethodInsn(INVOKESTATIC, "java/lang/Float", "floatToRawIntBits", "(F)I", false);
    }
    code.visitInsn(isWide ? LASTORE : IASTORE);
  }

  private void readField(Field field, MethodHandle getter, MethodVisitor code, int tuple) {
    Class<?> owner = field.getDeclaringClass();
    boolean isOpen =
        Modifier.isPublic(field.getModifiers() & owner.getModifiers())
            && owner.getModule().isExported(owner.getPackageName());
    if (isOpen) {
      named.put(owner.getName(), owner);
      code.visitVarInsn(ALOAD, tuple);
      code.visitTypeInsn(CHECKCAST, Type.getInternalName(owner));
      code.visitFieldInsn(
          GETFIELD,
          Type.getInternalName(owner),
          field.getName(),
          Type.getDescriptor(field.getType()));
    } else {
      load(getter, code);
      code.visitVarInsn(ALOAD, tuple);
      code.visitMethodInsn(
          INVOKEVIRTUAL, HANDLE, "invokeExact", getter.type().toMethodDescriptorString(), false);
    }
  }

  private void load(Object constant, MethodVisitor code) {
    code.visitFieldInsn(GETSTATIC, NAME, "c" + constants.size(), typeOf(constant).getDescriptor());
    constants.add(constant);
  }

  private static Type typeOf(Object constant) {
    return Type.getType(
        constant instanceof MethodHandle ? MethodHandle.class : constant.getClass());
  }

  /** A tuple may have 2,000 attributes, so each constant must take few of a method's 64 KB. */
  private void initialise(ClassWriter file, MethodVisitor code) {
    code.visitLdcInsn(Type.getObjectType(NAME));
    code.visitMethodInsn(
        INVOKEVIRTUAL, "java/lang/Class", "getClassLoader", "()Ljava/lang/ClassLoader;", false);
    code.visitTypeInsn(CHECKCAST, "java/util/function/Supplier");
    code.visitMethodInsn(
        INVOKEINTERFACE, "java/util/function/Supplier", "get", "()Ljava/lang/Object;", true);
    code.visitTypeInsn(CHECKCAST, "[Ljava/lang/Object;");
    for (int at = 0; at < constants.size(); at++) {
      Type type = typeOf(constants.get(at));
      file.visitField(ACC_STATIC | ACC_FINAL, "c" + at, type.getDescriptor(), null, null)
          .visitEnd();
      code.visitInsn(DUP);
      code.visitIntInsn(SIPUSH, at);
      code.visitInsn(AALOAD);
      code.visitTypeInsn(CHECKCAST, type.getInternalName());
      code.visitFieldInsn(PUTSTATIC, NAME, "c" + at, type.getDescriptor());
    }
  }
}
