package dev.erebus.tests.standins;

import dev.erebus.tests.harness.Await;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.apache.flink.shaded.asm9.org.objectweb.asm.ClassReader;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.ClassNode;

/** Reads classes on the test's class path. Their names have slashes, as in a class file. */
final class ClassFiles {
  private static final ClassLoader LOADER = ClassFiles.class.getClassLoader();

  private ClassFiles() {}

  /** The names of the classes in a package and below it, in the jar that {@code member} is from. */
  static List<String> inJarOf(Class<?> member, String prefix) {
    return Await.unchecked(
        () -> {
          Path jar = Path.of(member.getProtectionDomain().getCodeSource().getLocation().toURI());
          try (ZipFile zip = new ZipFile(jar.toFile())) {
            return zip.stream()
                .map(ZipEntry::getName)
                .filter(name -> name.startsWith(prefix) && name.endsWith(".class"))
                .map(name -> name.substring(0, name.length() - ".class".length()))
                .toList();
          }
        });
  }

  static byte[] bytes(String name) {
    return Await.unchecked(
        () -> {
          try (InputStream in = LOADER.getResourceAsStream(name + ".class")) {
            return in.readAllBytes();
          }
        });
  }

  static ClassNode read(String name) {
    ClassNode node = new ClassNode();
    new ClassReader(bytes(name)).accept(node, ClassReader.SKIP_DEBUG);
    return node;
  }

  static Class<?> load(String name) {
    return Await.unchecked(() -> Class.forName(name.replace('/', '.'), false, LOADER));
  }
}
