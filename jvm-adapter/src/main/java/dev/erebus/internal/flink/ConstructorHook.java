package dev.erebus.internal.flink;

import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.flink.shaded.asm9.org.objectweb.asm.ClassReader;
import org.apache.flink.shaded.asm9.org.objectweb.asm.ClassVisitor;
import org.apache.flink.shaded.asm9.org.objectweb.asm.ClassWriter;
import org.apache.flink.shaded.asm9.org.objectweb.asm.MethodVisitor;
import org.apache.flink.shaded.asm9.org.objectweb.asm.Opcodes;
import org.apache.flink.shaded.asm9.org.objectweb.asm.Type;
import org.slf4j.LoggerFactory;

/**
 * Reports each new object of one of Flink's classes. It loads that class before Flink does, with a
 * call added to the end of its constructors. So it works only where the launcher starts the JVM,
 * and never changes the classes of a cluster.
 */
public final class ConstructorHook {
  private static final Set<String> HOOKED = new HashSet<>();
  private static volatile Consumer<Object> listener = unheard -> {};

  private ConstructorHook() {}

  /** The changed constructors call this, once for each of them that ran. */
  public static void constructed(Object object) {
    listener.accept(object);
  }

  static void listen(Consumer<Object> all) {
    listener = all;
  }

  /**
   * Loads one of Flink's classes with constructors that call the hook.
   *
   * @param neighbour the name of another class in its package, which Java needs to load it there
   * @return false if it is too late, or if the class could not see ours
   */
  static synchronized boolean add(String className, String neighbour) {
    ClassLoader loader = ConstructorHook.class.getClassLoader();
    try {
      Class<?> inPackage = Class.forName(neighbour, false, loader);
      if (inPackage.getClassLoader() == loader && !HOOKED.contains(className)) {
        try (InputStream in = loader.getResourceAsStream(className.replace('.', '/') + ".class")) {
          MethodHandles.privateLookupIn(inPackage, MethodHandles.lookup())
              .defineClass(withCalls(in));
        }
        HOOKED.add(className);
      }
    } catch (ReflectiveOperationException | IOException | RuntimeException | LinkageError e) {
      LoggerFactory.getLogger(ConstructorHook.class).debug("Erebus leaves {} alone", className, e);
    }
    return HOOKED.contains(className);
  }

  private static byte[] withCalls(InputStream classFile) throws IOException {
    ClassReader reader = new ClassReader(classFile);
    ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
    reader.accept(
        new ClassVisitor(Opcodes.ASM9, writer) {
          @Override
          public MethodVisitor visitMethod(
              int access, String name, String descriptor, String signature, String[] exceptions) {
            MethodVisitor copy = super.visitMethod(access, name, descriptor, signature, exceptions);
            return name.equals("<init>") ? new CallBeforeReturn(copy) : copy;
          }
        },
        0);
    return writer.toByteArray();
  }

  private static final class CallBeforeReturn extends MethodVisitor {
    CallBeforeReturn(MethodVisitor next) {
      super(Opcodes.ASM9, next);
    }

    @Override
    public void visitInsn(int opcode) {
      if (opcode == Opcodes.RETURN) {
        String hook = Type.getInternalName(ConstructorHook.class);
        visitVarInsn(Opcodes.ALOAD, 0);
        visitMethodInsn(Opcodes.INVOKESTATIC, hook, "constructed", "(Ljava/lang/Object;)V", false);
      }
      super.visitInsn(opcode);
    }
  }
}
