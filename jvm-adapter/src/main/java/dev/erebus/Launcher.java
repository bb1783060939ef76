package dev.erebus;

import dev.erebus.internal.flink.ContextHook;
import dev.erebus.internal.flink.DryRun;
import dev.erebus.internal.flink.Environments;
import dev.erebus.internal.plan.Submissions;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;

/**
 * Runs a job's main class with Erebus attached, with no change to its code.
 *
 * <pre>{@code
 * flink run -c dev.erebus.Launcher job.jar com.example.Job --its --arguments
 * }</pre>
 *
 * <p>With {@code erebus.dry-run} set, the main method ends where it would have submitted its job.
 */
public final class Launcher {
  private Launcher() {}

  /**
   * Attaches to every environment that the job gets from {@code getExecutionEnvironment}, and under
   * plain {@code java} also to those that it creates itself.
   *
   * @param args the job's main class, and then its own arguments
   * @throws IllegalArgumentException if there is no such main class
   * @throws Throwable whatever the job's main method throws
   */
  public static void main(String[] args) throws Throwable {
    if (args.length == 0 || args[0].startsWith("-")) {
      throw new IllegalArgumentException(
          "Erebus: name the job's main class first, as in dev.erebus.Launcher com.example.Job --its"
              + " --arguments");
    }
    Environments environments = new Environments(Submissions::new);
    MethodHandle main = mainOf(args[0].strip());
    environments.attachToEach();
    try {
      DryRun.launch(
          () -> {
            main.invokeExact(Arrays.copyOfRange(args, 1, args.length));
          });
    } catch (RuntimeException e) {
      ContextHook.explain(e);
      throw e;
    }
    environments.reportIfNone(args[0].strip());
  }

  private static MethodHandle mainOf(String name) throws IllegalAccessException {
    try {
      Method main =
          Class.forName(name, false, Thread.currentThread().getContextClassLoader())
              .getMethod("main", String[].class);
      if (!Modifier.isStatic(main.getModifiers())) {
        throw new NoSuchMethodException();
      }
      main.setAccessible(true);
      return MethodHandles.lookup()
          .unreflect(main)
          .asType(MethodType.methodType(void.class, String[].class));
    } catch (ClassNotFoundException e) {
      throw new IllegalArgumentException(
          "Erebus: the job has no class "
              + name
              + "; give its main class in full, with its package");
    } catch (NoSuchMethodException e) {
      throw new IllegalArgumentException(
          "Erebus: " + name + " has no public static main(String[])");
    }
  }
}
