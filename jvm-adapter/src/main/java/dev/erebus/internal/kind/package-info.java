/**
 * The kinds of operator that Erebus knows. Each is one {@link dev.erebus.internal.kind.Kind}, which
 * recognises such an operator, describes it to the engine, and makes what watches it. Start at that
 * class's table. The engine has a module for each in {@code model/kind}, which says what the
 * description means.
 */
@NullMarked
package dev.erebus.internal.kind;

import org.jspecify.annotations.NullMarked;
