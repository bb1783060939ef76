/**
 * Tells why an expected result of an Apache Flink job is missing.
 *
 * <p>{@link dev.erebus.Erebus} attaches to a job from its code. {@link dev.erebus.Listener} and
 * {@link dev.erebus.Launcher} attach with no change to it. The {@code erebus} command then asks the
 * questions. {@link dev.erebus.Translator} carries a condition upstream in plain Java, with no
 * Flink.
 *
 * <p>This is the only public package. It may be shaded into a job's jar, but not relocated.
 */
@NullMarked
package dev.erebus;

import org.jspecify.annotations.NullMarked;
