/** What {@link dev.erebus.Translator} is made of. Nothing here may use Flink or SLF4J. */
package dev.erebus.internal.translate;
