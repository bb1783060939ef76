package dev.erebus.internal.bridge;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Loads the Rust library, once per class loader. The JVM ties a library's path to one loader, and
 * each job on a cluster has its own, so each loads a private copy.
 */
public final class NativeLibrary {
  private static boolean loaded;

  private NativeLibrary() {}

  /** As {@link #loadWithoutLogging}, and passes the library's log records to SLF4J. */
  public static void load(@Nullable String directory) {
    loadWithoutLogging(directory);
    NativeLog.drain();
  }

  /**
   * Needs nothing but the JDK. Does nothing after it has succeeded once.
   *
   * @param directory where to put the copy, or null for the temporary directory
   * @throws Unloadable if the library cannot be loaded
   */
  public static synchronized void loadWithoutLogging(@Nullable String directory) {
    if (loaded) {
      return;
    }
    requireOriginalPackage();
    Path parent = Path.of(directory != null ? directory : System.getProperty("java.io.tmpdir"));
    String file = System.mapLibraryName("erebus");
    try (InputStream library =
        NativeLibrary.class.getResourceAsStream("/dev/erebus/native/" + platform() + "/" + file)) {
      if (library == null) {
        throw new Unloadable(
            "this jar has no native library for "
                + platform()
                + "; use one that has, such as make dist-portable builds for both kinds of Linux",
            null);
      }
      loadCopy(
          library, Files.createTempDirectory(Files.createDirectories(parent), "erebus-"), file);
    } catch (IOException | UnsatisfiedLinkError e) {
      throw new Unloadable(
          "cannot load the native library from "
              + parent
              + " ("
              + e
              + "); set erebus.native.dir to a writable directory that is not mounted noexec",
          e);
    }
    loaded = true;
  }

  /** The JVM finds the library's functions by their class's full name. */
  private static void requireOriginalPackage() {
    // In pieces, since shading also rewrites a string that looks like a package.
    String root = String.join(".", "dev", "erebus");
    String actual = NativeLibrary.class.getPackageName();
    if (!actual.equals(root + ".internal.bridge")) {
      throw new Unloadable(
          "its classes were relocated to "
              + actual
              + ", where its native library cannot find them; leave "
              + root
              + " out of the job's relocations",
          null);
    }
  }

  private static void loadCopy(InputStream library, Path directory, String file)
      throws IOException {
    Path copy = directory.resolve(file).toAbsolutePath();
    try {
      Files.copy(library, copy);
      System.load(copy.toString());
    } finally {
      // A loaded library stays mapped, so nothing is left behind even if the JVM is killed.
      Files.deleteIfExists(copy);
      Files.deleteIfExists(directory);
    }
  }

  private static String platform() {
    String os = System.getProperty("os.name").toLowerCase(Locale.ROOT);
    String arch = System.getProperty("os.arch");
    return (os.startsWith("mac") ? "macos" : os)
        + "-"
        + arch.replace("amd64", "x86_64").replace("arm64", "aarch64");
  }
}
