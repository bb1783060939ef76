package dev.erebus.tests.standins;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.erebus.tests.harness.Await;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.shaded.asm9.org.objectweb.asm.Opcodes;
import org.apache.flink.shaded.asm9.org.objectweb.asm.Type;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.AbstractInsnNode;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.LdcInsnNode;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.MethodNode;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.TypeInsnNode;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.analysis.Analyzer;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.analysis.BasicInterpreter;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.analysis.BasicValue;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.analysis.Frame;
import org.apache.flink.streaming.api.operators.Input;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;
import org.apache.flink.streaming.runtime.tasks.StreamTask;

/** Finds where Flink's code asks an operator, an input, an output or a factory for its class. */
final class TypeTests {
  private static final List<Class<?>> SUBJECTS =
      List.of(StreamOperator.class, Input.class, Output.class, StreamOperatorFactory.class);

  /**
   * The class {@code asker} asks whether something declared as {@code subject} is a {@code type}.
   */
  record TypeTest(Class<?> asker, Class<?> subject, Class<?> type) {
    @Override
    public String toString() {
      String outermost = asker.getName().replaceAll(".*\\.|\\$.*", "");
      return outermost + " asks for " + type.getSimpleName();
    }
  }

  private TypeTests() {}

  static List<TypeTest> inFlink() {
    List<TypeTest> found = new ArrayList<>();
    Stream.of(StreamTask.class, JobGraph.class)
        .flatMap(member -> ClassFiles.inJarOf(member, "org/apache/flink/").stream())
        .distinct()
        .filter(name -> new String(ClassFiles.bytes(name), ISO_8859_1).contains("api/operators/"))
        .forEach(name -> ClassFiles.read(name).methods.forEach(each -> find(name, each, found)));
    return found;
  }

  private static void find(String owner, MethodNode method, List<TypeTest> found) {
    Frame<BasicValue>[] frames =
        Await.unchecked(() -> new Analyzer<>(new DeclaredTypes()).analyze(owner, method));
    for (int at = 0; at < frames.length; at++) {
      AbstractInsnNode instruction = method.instructions.get(at);
      if (instruction.getOpcode() == Opcodes.INSTANCEOF) {
        Type subject = frames[at].getStack(frames[at].getStackSize() - 1).getType();
        add(owner, subject, Type.getObjectType(((TypeInsnNode) instruction).desc), found);
      } else if (instruction instanceof LdcInsnNode constant && constant.cst instanceof Type type) {
        // A class literal may be compared with the class of one of ours.
        add(owner, type, type, found);
      }
    }
  }

  private static void add(String owner, Type subject, Type type, List<TypeTest> found) {
    if (subject.getSort() != Type.OBJECT || subject.getInternalName().equals(owner)) {
      return;
    }
    Class<?> declared = ClassFiles.load(subject.getInternalName());
    if (SUBJECTS.stream().anyMatch(kind -> kind.isAssignableFrom(declared))) {
      found.add(
          new TypeTest(ClassFiles.load(owner), declared, ClassFiles.load(type.getInternalName())));
    }
  }

  /**
   * Follows the type that each value was declared with. Where paths meet, the first one's stays.
   */
  private static final class DeclaredTypes extends BasicInterpreter {
    DeclaredTypes() {
      super(Opcodes.ASM9);
    }

    @Override
    public BasicValue newValue(Type type) {
      boolean isDeclared = type != null && type.getSort() == Type.OBJECT && type != NULL_TYPE;
      return isDeclared ? new BasicValue(type) : super.newValue(type);
    }

    @Override
    public BasicValue merge(BasicValue first, BasicValue second) {
      if (first.isReference() && second.isReference()) {
        return first.equals(BasicValue.REFERENCE_VALUE) ? second : first;
      }
      return super.merge(first, second);
    }
  }
}
