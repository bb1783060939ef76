package dev.erebus.tests.cluster;

import dev.erebus.tests.harness.Await;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** One highly available session cluster with nothing added to lib, for all the tests of a JVM. */
final class SharedSession implements BeforeAllCallback {
  private static Standalone cluster;

  static Standalone cluster() {
    return cluster;
  }

  /** JUnit closes what is in its root store when the last test is done. */
  @Override
  public void beforeAll(ExtensionContext context) {
    if (cluster == null) {
      cluster = Await.unchecked(() -> new Standalone("session"));
      context.getRoot().getStore(ExtensionContext.Namespace.GLOBAL).put(getClass(), cluster);
      cluster.withHighAvailability().startSession();
    }
  }
}
