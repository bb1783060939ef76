package dev.erebus.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.erebus.tests.harness.Cli;
import dev.erebus.tests.harness.Job;
import dev.erebus.tests.harness.Script;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Path;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.UUID;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Decimals, dates and times compare in a question as they do in the job. */
class ExactValuesTest {
  private static final Instant PAID = Instant.parse("2025-07-01T08:30:00.000000250Z");

  @TempDir static Path folder;
  private static Cli cli;

  public enum Stage {
    SENT,
    PAID,
    CLOSED
  }

  public static final class Invoice {
    public int id;
    public Stage stage = Stage.PAID;
    public UUID payer = new UUID(0xa, 0xb);
    public BigDecimal rate = new BigDecimal("0.070");
    public BigDecimal balance = new BigDecimal("98765432109876543210.0123456789");
    public BigDecimal dust = new BigDecimal("3E-500");
    public BigInteger serial = BigInteger.TWO.pow(70).add(BigInteger.ONE);
    public Instant paid = PAID;
    public Instant forever = Instant.MAX;
    public OffsetDateTime offset = PAID.atOffset(ZoneOffset.ofHours(-7));
    public ZonedDateTime zoned = PAID.atZone(ZoneId.of("Asia/Tokyo"));
    public Timestamp stamp = Timestamp.from(PAID);
    public Date old = new Date(-1);
    public Duration early = Duration.ofNanos(-1_500_000);
    public LocalDateTime printed = LocalDateTime.parse("2025-03-09T02:30:00.000001");
    public LocalDate due = LocalDate.MAX;
    public LocalTime opens = LocalTime.of(9, 0);
    public java.sql.Date day = java.sql.Date.valueOf("2025-07-01");
    public java.sql.Time closes = java.sql.Time.valueOf("17:00:00");
    public List<LocalDate> reminders = new ArrayList<>(List.of(LocalDate.of(2025, 8, 1)));
    public Object boxedRate = rate;
    public Object boxedTime = printed;
    public String small = "{\"id\": 1}";
    public String large = "{\"id\": 1, \"padding\": \"" + "x".repeat(70_000) + "\"}";
  }

  public static final class Receipt {
    public long paidMillis;
    public long earlyMillis;
    public Instant rounded;
    public BigDecimal balance;
  }

  /** F drops one of two invoices. The other is a result at K, and a receipt at R. */
  @BeforeAll
  static void runJob() {
    Invoice kept = new Invoice();
    kept.id = 1;
    try (Job job = new Job(folder, "pipeline.object-reuse=true")) {
      DataStream<Invoice> invoices =
          job.source(
                  new Script<>(Types.GENERIC(Invoice.class))
                      .emit(new Invoice(), 1)
                      .emit(kept, 2)
                      .end())
              .filter(invoice -> invoice.id > 0)
              .name("F");
      job.sink(invoices);
      job.sink(invoices.map(ExactValuesTest::receipt).name("M"), "R");
      job.run();
      cli = job.cli;
    }
  }

  private static Receipt receipt(Invoice invoice) {
    Receipt receipt = new Receipt();
    receipt.paidMillis = invoice.paid.toEpochMilli();
    receipt.earlyMillis = invoice.early.toMillis();
    receipt.rounded = Instant.ofEpochMilli(receipt.paidMillis);
    receipt.balance = invoice.balance;
    return receipt;
  }

  @Test
  void bigNumbersAreExact() {
    assertHolds(
        "rate * 100 = 7 AND boxedRate * 100 = 7 AND dust > 0 AND dust * 1e500 = 3"
            + " AND balance - 98765432109876543210 = 0.0123456789"
            + " AND serial = 1180591620717411303425 AND serial % 2 = 1");
  }

  @Test
  void instantsKeepTheirNanoseconds() {
    assertHolds(
        "paid > '2025-07-01 04:30' AND paid = '2025-07-01 04:30:00.00000025' AND \"offset\" = paid"
            + " AND zoned = paid AND stamp = paid AND old = -1 AND early = -1.5"
            + " AND forever > '9000-01-01'");
  }

  @Test
  void whatHasNoZoneIsNotMovedIntoOne() {
    // New York's clocks skipped that half hour.
    assertHolds(
        "printed = '2025-03-09 02:30:00.000001' AND boxedTime > '2025-03-09 02:30'"
            + " AND due > '2025-07-01' AND opens = '9:00' AND closes = '17:00'"
            + " AND day = DATE '2025-07-01' AND contains(reminders, '2025-8-1')");
  }

  @Test
  void enumsAreInTheOrderOfTheirConstantsAndUuidsHaveNoCase() {
    assertHolds(
        "stage > 'SENT' AND stage < 'CLOSED' AND payer = '00000000-0000-000A-0000-00000000000B'");
  }

  @Test
  void inferredMappingsRoundAsTheCodeDoes() {
    String receipt =
        "paidMillis = '2025-07-01 08:30' AND rounded = '2025-07-01 08:30' AND earlyMillis = -1"
            + " AND balance = 98765432109876543210.0123456789";
    cli.ask(receipt, "--of", "R").hasVerdict("met").has("F", "complete", 1);
    for (String other : List.of("paidMillis", "rounded", "earlyMillis")) {
      cli.ask(other + " = 0", "--of", "R").hasVerdict("missing").has("F", "complete", 0);
    }
  }

  @Test
  void theyAreShownAndExportedWhole() {
    assertThat(cli.run("text", "ask", "TRUE", "--of", "K").out())
        .contains("rate=0.070", "paid='2025-07-01T08:30:00.00000025Z'");
    assertThat(cli.run("csv", "ask", "TRUE", "--of", "K").out())
        .contains(
            ",98765432109876543210.0123456789,",
            ",1751358600000.00025,",
            ",2025-03-09T02:30:00.000001,");
  }

  @Test
  void aStringTooLongToKeepIsNoMisspelling() {
    cli.ask("large.id = 1", "--of", "K").hasVerdict("unknown").shows("/absent_paths", "[]");
    cli.ask("small.idd = 1", "--of", "K").shows("/absent_paths", "[\"small.idd\"]");
  }

  /** The negation fails to match only if every value that it names is known. */
  private static void assertHolds(String predicate) {
    cli.ask(predicate, "--of", "K", "--tz", "America/New_York")
        .hasVerdict("met")
        .has("F", "complete", 1);
    cli.ask("NOT (" + predicate + ")", "--of", "K", "--tz", "America/New_York")
        .hasVerdict("missing")
        .has("F", "complete", 0);
  }
}
