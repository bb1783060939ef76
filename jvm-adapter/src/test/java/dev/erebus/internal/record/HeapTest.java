package dev.erebus.internal.record;

import static dev.erebus.internal.record.BatchReader.map;
import static java.util.Collections.nCopies;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple3;
import org.junit.jupiter.api.Test;

/** A writer has been granted all the memory that it takes, and gives it back. */
class HeapTest {
  private static final TupleShape SHAPE =
      TupleShape.of(Types.TUPLE(Types.LONG, Types.STRING, Types.LIST(Types.STRING)));

  private final Account account = new Account();

  private static final class Account implements Heap {
    long limit = Long.MAX_VALUE;
    boolean grantsOnlyEssentials;
    long granted;
    int requests;

    @Override
    public boolean reserve(long bytes, long held) {
      requests++;
      boolean isGranted = granted + bytes <= limit && (held == 0 || !grantsOnlyEssentials);
      granted += isGranted ? bytes : 0;
      return isGranted;
    }

    @Override
    public void release(long bytes) {
      granted -= bytes;
    }
  }

  private BatchWriter writer() {
    return new BatchWriter(SHAPE, new Cells(0), (attribute, thrown) -> {}, account);
  }

  private static Tuple3<Long, String, List<String>> tuple(long id) {
    return Tuple3.of(id, "name " + id, nCopies((int) (id % 7), "tag " + id));
  }

  private static Map<String, Object> row(long id) {
    return map("f0", id, "f1", tuple(id).f1, "f2", tuple(id).f2);
  }

  @Test
  void itStartsSmallGrowsWithinItsGrantAndShrinksBack() {
    BatchWriter writer = writer();
    long first = account.granted;
    long firstArrays = (long) BatchReader.capacity(writer);
    assertThat(first).isLessThan(16 << 10);

    for (long id = 0; !writer.append(tuple(id), id); id++) {
      assertThat((long) BatchReader.capacity(writer) - firstArrays)
          .isLessThanOrEqualTo(account.granted - first);
    }
    assertThat(writer.rows()).isEqualTo(Limits.BATCH_ROWS);
    assertThat(account.granted).isGreaterThan(10 * first);

    writer.clear();
    writer.shrink();
    assertThat(account.granted).isEqualTo(first);
    assertThat((long) BatchReader.capacity(writer)).isEqualTo(firstArrays);
    writer.close();
    assertThat(account.granted).isZero();
  }

  @Test
  void aSteadyStreamAsksForNothing() {
    BatchWriter writer = writer();
    for (int batch = 0; batch < 3; batch++) {
      account.requests = 0;
      for (long id = 0; id < 1000; id++) {
        writer.append(tuple(id), id);
      }
      writer.clear();
    }
    assertThat(account.requests).isZero();
    assertThat(writer.takeWasBusy()).isTrue();

    writer.append(tuple(1), 1);
    writer.clear();
    assertThat(writer.takeWasBusy()).isFalse();
  }

  @Test
  void sealingWheneverItIsRefusedLosesNothing() {
    account.grantsOnlyEssentials = true;
    BatchWriter writer = writer();
    List<Map<String, Object>> read = new ArrayList<>();
    List<Map<String, Object>> expected = new ArrayList<>();
    int batches = 0;
    for (long id = 0; id < 2000; id++) {
      try {
        writer.append(tuple(id), id);
      } catch (NoRoom e) {
        read.addAll(BatchReader.read(SHAPE, writer));
        batches++;
        writer.clear();
        writer.append(tuple(id), id);
      }
      expected.add(row(id));
    }
    read.addAll(BatchReader.read(SHAPE, writer));

    assertThat(read).isEqualTo(expected);
    assertThat(batches).isBetween(2, 2000 / Layout.INITIAL_SLOTS);
    assertThat(account.granted).isLessThan(40 << 10);
  }

  @Test
  void aRefusedTupleLeavesTheBatchAsItWas() {
    BatchWriter writer = writer();
    writer.append(tuple(1), 1);
    account.limit = account.granted;

    assertThatThrownBy(() -> writer.append(Tuple3.of(null, "x", List.of("y".repeat(9000))), 2))
        .isInstanceOf(NoRoom.class);
    writer.append(tuple(3), 3);

    assertThat(BatchReader.read(SHAPE, writer)).containsExactly(row(1), row(3));
  }

  @Test
  void heldStringsAreCountedThoughTheyAreNotCopied() {
    BatchWriter held = BatchWriter.holding(SHAPE, (attribute, thrown) -> {}, account);
    long first = account.granted;
    for (long id = 0; id < 100; id++) {
      held.append(Tuple3.of(id, "x".repeat(10_000), null), id);
    }
    assertThat(account.granted).isGreaterThan(100 * 10_000);

    held.clear();
    assertThat(account.granted).isEqualTo(first);
  }
}
