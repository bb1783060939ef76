package dev.erebus.internal.record;

import static dev.erebus.internal.record.BatchReader.list;
import static dev.erebus.internal.record.BatchReader.map;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class RedactionTest {
  record User(String name, String email) {}

  record Message(User user, List<User> copies, Map<User, User> replies, String workEmail) {}

  private final TupleShape shape = Shapes.generic(Message.class);
  private final Set<String> matched = new HashSet<>();

  @Test
  void aNameMatchesAnySuffixOfWholeSegmentsIgnoringCase() {
    TupleShape redacted = shape.redact(List.of("EMAIL", "mail", "ser.name", ""), matched);
    Map<String, Object> user = map("name", "string", "email", "redacted");
    assertThat(redacted.schema())
        .isEqualTo(
            map(
                "user",
                user,
                "copies",
                list(user),
                "replies",
                list(user, user),
                "workEmail",
                "string"));
    assertThat(matched).containsExactly("EMAIL");
    assertThat(shape.schema().toString()).doesNotContain("redacted");
  }

  @Test
  void aDottedNameMatchesOnlyItsPath() {
    assertThat(shape.redact(List.of("copies.email"), matched).schema())
        .containsEntry("user", map("name", "string", "email", "string"))
        .containsEntry("copies", list(map("name", "string", "email", "redacted")));
  }

  @Test
  void aNameInsideARedactedObjectStillCountsAsMatched() {
    assertThat(shape.redact(List.of("user", "user.email"), matched).schema())
        .containsEntry("user", "redacted");
    assertThat(matched).containsExactlyInAnyOrder("user", "user.email");
  }

  @Test
  void aBareValueCanBeRedacted() {
    TupleShape redacted = Shapes.of(String.class).redact(List.of("value"), matched);
    assertThat(redacted.schema()).isEqualTo(map("value", "redacted"));
    assertThat(redacted.isText()).isTrue();
    assertThat(new BatchWriter(redacted).buffers()).hasNumberOfRows(1);
    assertThat(new BatchWriter(redacted).texts()).isEmpty();
  }

  @Test
  void theSecretIsInNoBuffer() {
    User user = new User("visible", "secret");
    Message message = new Message(user, List.of(user), Map.of(user, user), "secret");
    TupleShape redacted = shape.redact(List.of("email", "workemail"), matched);

    assertThat(allText(shape, message)).contains("secret");
    assertThat(allText(redacted, message)).contains("visible").doesNotContain("secret");
    Map<String, Object> seen = map("name", "visible");
    assertThat(BatchReader.roundTrip(redacted, message))
        .containsExactly(map("user", seen, "copies", list(seen), "replies", Map.of(seen, seen)));
  }

  private static String allText(TupleShape shape, Object tuple) {
    BatchWriter writer = new BatchWriter(shape);
    writer.append(tuple, 0);
    return Arrays.stream(writer.texts()).map(String::new).collect(Collectors.joining());
  }
}
