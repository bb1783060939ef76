package dev.erebus.internal.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import org.junit.jupiter.api.Test;

class CpuAllowanceTest {
  @Test
  void jobsWithClassLoadersOfTheirOwnOweOneDebtUntilItIsEarned() throws Exception {
    URL[] classes = {CpuAllowance.class.getProtectionDomain().getCodeSource().getLocation()};
    try (URLClassLoader otherJob = new URLClassLoader(classes, null)) {
      Class<?> copy = otherJob.loadClass(CpuAllowance.class.getName());
      Method add = copy.getDeclaredMethod("add", long.class, long.class);
      add.setAccessible(true);

      assertThat(CpuAllowance.add(500, -100)).isEqualTo(500);
      assertThat(add.invoke(null, 300, 100)).isEqualTo(600L);
      assertThat(CpuAllowance.add(0, 200)).isEqualTo(500);
      assertThat(CpuAllowance.add(0, 700)).isZero();
      assertThat(System.getProperty(CpuAllowance.EARNED_AT)).isNull();
    }
  }
}
