package dev.erebus.bench.agent;

import java.io.IOException;
import java.io.Reader;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;

/**
 * The main class of a measured JVM. Its arguments are the run's folder, {@code timed} or {@code
 * digest}, the job's main class and the job's arguments.
 */
public final class Agent {
  private Agent() {}

  public static void main(String[] args) {
    try {
      run(
          Path.of(args[0]),
          args[1].equals("digest"),
          args[2],
          Arrays.copyOfRange(args, 3, args.length));
      System.exit(0);
    } catch (InvocationTargetException e) {
      e.getCause().printStackTrace();
    } catch (Exception | LinkageError e) {
      e.printStackTrace();
    }
    System.exit(1);
  }

  private static void run(Path folder, boolean digests, String mainClass, String[] arguments)
      throws Exception {
    Map<String, String> settings = settingsIn(folder);
    settings.put("metrics.reporter.compare.factory.class", SourceCounters.class.getName());
    ObservedEnvironment.install(settings, digests ? SinkDigests::addTo : graph -> {});
    Sampler.start(folder.resolve("samples"));
    if (digests) {
      Runtime.getRuntime()
          .addShutdownHook(new Thread(() -> SinkDigests.save(folder.resolve("digests"))));
    }
    Method main = Class.forName(mainClass).getMethod("main", String[].class);
    main.setAccessible(true);
    main.invoke(null, (Object) arguments);
    ObservedEnvironment.awaitDetachedJobs();
  }

  private static Map<String, String> settingsIn(Path folder) throws IOException {
    Properties file = new Properties();
    try (Reader reader = Files.newBufferedReader(folder.resolve("settings"))) {
      file.load(reader);
    }
    Map<String, String> settings = new HashMap<>();
    file.stringPropertyNames().forEach(key -> settings.put(key, file.getProperty(key)));
    return settings;
  }
}
