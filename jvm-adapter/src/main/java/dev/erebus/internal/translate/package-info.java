/** What {@link dev.erebus.Translator} is made of. Nothing here may use Flink or SLF4J. */
@NullMarked
package dev.erebus.internal.translate;

import org.jspecify.annotations.NullMarked;
