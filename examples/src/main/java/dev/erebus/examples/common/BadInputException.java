package dev.erebus.examples.common;

import org.apache.flink.runtime.throwable.ThrowableAnnotation;
import org.apache.flink.runtime.throwable.ThrowableType;

/**
 * A faulty argument or file. The message is one line for the user, and a restart would not help.
 */
@ThrowableAnnotation(ThrowableType.NonRecoverableError)
public final class BadInputException extends IllegalArgumentException {
  private static final long serialVersionUID = 1L;

  public BadInputException(String message) {
    // Messages quote the input, which may hold line breaks or terminal escapes.
    super(message.replaceAll("\\p{Cc}", "?"));
  }
}
