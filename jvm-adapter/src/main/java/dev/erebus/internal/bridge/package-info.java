/**
 * The native methods of the Rust library, and its loader. {@link
 * dev.erebus.internal.bridge.NativePlanning} serves a job's submission, and {@link
 * dev.erebus.internal.bridge.Native} its tasks. What goes to the library is {@link
 * dev.erebus.internal.bridge.Json}, and what Java has to read of its answers comes through {@link
 * dev.erebus.internal.bridge.Input}.
 */
@NullMarked
package dev.erebus.internal.bridge;

import org.jspecify.annotations.NullMarked;
