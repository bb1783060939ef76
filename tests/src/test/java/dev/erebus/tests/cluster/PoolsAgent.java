package dev.erebus.tests.cluster;

import java.io.IOException;
import java.io.InputStream;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;

/**
 * Has a daemon's pooled threads let go of jobs' class loaders. A thread keeps the loader of every
 * class that was on the stack at its birth, and the pools of Flink and the JDK start threads at any
 * moment, with or without Erebus. A loader that outlives this is held by something else.
 */
public final class PoolsAgent {
  private PoolsAgent() {}

  /** Runs in the daemon. */
  public static void agentmain(String unused, Instrumentation jvm)
      throws ReflectiveOperationException {
    Map<String, Set<Module>> opened = Map.of("java.lang", Set.of(PoolsAgent.class.getModule()));
    jvm.redefineModule(Thread.class.getModule(), Set.of(), Map.of(), opened, Set.of(), Map.of());
    Field stackAtBirth = Thread.class.getDeclaredField("inheritedAccessControlContext");
    stackAtBirth.setAccessible(true);
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      stackAtBirth.set(thread, null);
    }
  }

  /** Writes the agent's jar into a folder. */
  static Path jarIn(Path folder) throws IOException {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
    manifest.getMainAttributes().putValue("Agent-Class", PoolsAgent.class.getName());
    String file = PoolsAgent.class.getName().replace('.', '/') + ".class";
    Path jar = folder.resolve("pools-agent.jar");
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar), manifest);
        InputStream in = PoolsAgent.class.getResourceAsStream("/" + file)) {
      out.putNextEntry(new JarEntry(file));
      in.transferTo(out);
    }
    return jar;
  }
}
