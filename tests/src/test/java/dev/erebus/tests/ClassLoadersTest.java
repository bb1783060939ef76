package dev.erebus.tests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.erebus.Erebus;
import dev.erebus.tests.harness.Await;
import java.lang.ref.WeakReference;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** On a cluster each job may bring the jar in a class loader of its own. */
class ClassLoadersTest {
  private static final String BRIDGE = "dev.erebus.internal.bridge.";

  @TempDir Path folder;

  @Test
  void theLibraryLoadsInSeveralAtOnceAndLeavesNoFile() throws Exception {
    try (URLClassLoader first = new JobLoader();
        URLClassLoader second = new JobLoader();
        URLClassLoader third = new JobLoader()) {
      for (ClassLoader loader : List.of(first, second, third)) {
        loadAndCall(loader);
      }
    }
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void aDroppedLoaderIsCollectedAndAnotherCanFollow() throws Exception {
    for (int round = 0; round < 2; round++) {
      WeakReference<ClassLoader> dropped = useAndDrop();
      Await.until(
          "the loader is collected",
          () -> {
            System.gc();
            return dropped.get() == null;
          });
    }
  }

  private WeakReference<ClassLoader> useAndDrop() throws Exception {
    try (URLClassLoader loader = new JobLoader()) {
      loadAndCall(loader);
      return new WeakReference<>(loader);
    }
  }

  /** Only the engine can find fault with a plan, so an exception about it shows that it ran. */
  private void loadAndCall(ClassLoader loader) throws Exception {
    loader
        .loadClass(BRIDGE + "NativeLibrary")
        .getMethod("load", String.class)
        .invoke(null, folder.toString());
    Class<?> entryPoints = loader.loadClass(BRIDGE + "NativePlanning");

    assertThat(entryPoints.getClassLoader()).isSameAs(loader);
    Class<?> bytes = byte[].class;
    Method plan = entryPoints.getMethod("plan", bytes, bytes, bytes, bytes, Object.class);
    byte[] none = "[]".getBytes(UTF_8);
    assertThatThrownBy(() -> plan.invoke(null, "{}".getBytes(UTF_8), none, new byte[0], none, this))
        .cause()
        .hasMessageContaining("missing field");
  }

  /** Takes Erebus from its jar, and everything else from the test's class path. */
  private static final class JobLoader extends URLClassLoader {
    JobLoader() {
      super(new URL[] {Erebus.class.getProtectionDomain().getCodeSource().getLocation()});
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      if (!name.startsWith("dev.erebus.")) {
        return super.loadClass(name, resolve);
      }
      Class<?> loaded = findLoadedClass(name);
      return loaded != null ? loaded : findClass(name);
    }
  }
}
