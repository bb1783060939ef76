/**
 * Gives inference what only the JVM has: class files, the class path, and the values that a
 * function was submitted with. The library calls back into {@link
 * dev.erebus.internal.capture.Captures}, which is the place to start.
 */
@NullMarked
package dev.erebus.internal.capture;

import org.jspecify.annotations.NullMarked;
