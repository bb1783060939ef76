package dev.erebus.internal.record;

/** Where a writer asks for the memory that it is about to take. */
public interface Heap {
  Heap UNLIMITED =
      new Heap() {
        @Override
        public boolean reserve(long bytes, long held) {
          return true;
        }

        @Override
        public void release(long bytes) {}
      };

  /**
   * Grants or refuses so many more bytes.
   *
   * @param held what the writer has already, or 0 if it would lose a tuple without more
   */
  boolean reserve(long bytes, long held);

  void release(long bytes);
}
