package dev.erebus.internal.record;

import static dev.erebus.internal.record.BatchReader.list;
import static dev.erebus.internal.record.BatchReader.map;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class RedactionTest {
  private static final SecretKeys EMAIL = new SecretKeys("email");
  private static final Object UNKNOWN = BatchReader.Marker.UNKNOWN;

  record User(String name, String email) {}

  record Message(User user, List<User> copies, Map<User, User> replies, String workEmail) {}

  record Loose(Map<Object, Object> tags) {}

  record Tagged(Map<String, String> tags) {}

  @Test
  void pathsSkipListsAndMapsAndTheSecretIsInNoBuffer() {
    TupleShape shape = Shapes.generic(Message.class);
    User user = new User("visible", "secret");
    Message message = new Message(user, List.of(user), Map.of(user, user), "secret");
    TupleShape redacted =
        shape.redact(Set.of("user.email", "copies.email", "replies.email", "workEmail"), EMAIL);

    assertThat(allText(shape, message)).contains("secret");
    assertThat(allText(redacted, message)).contains("visible").doesNotContain("secret");
    Map<String, Object> seen = map("name", "visible");
    assertThat(BatchReader.roundTrip(redacted, message))
        .containsExactly(map("user", seen, "copies", list(seen), "replies", Map.of(seen, seen)));
    assertThat(shape.redact(Set.of("user", "copies.email"), EMAIL).schema())
        .containsEntry("user", "redacted")
        .containsEntry("copies", list(map("name", "string", "email", "redacted")))
        .containsEntry("workEmail", "string");
  }

  @Test
  void aBareValueCanBeRedacted() {
    TupleShape redacted = Shapes.of(String.class).redact(Set.of("value"), EMAIL);
    assertThat(redacted.schema()).isEqualTo(map("value", "redacted"));
    assertThat(redacted.type()).isEqualTo("redacted");
    assertThat(BatchReader.arrays(new BatchWriter(redacted))).hasSize(1);
    assertThat(new BatchWriter(redacted).buffers().texts).isEmpty();
  }

  @Test
  void aStringIsUnknownWhereItHasTheKey() {
    TupleShape text = Shapes.of(String.class).redact(Set.of(), EMAIL);
    assertThat(
            BatchReader.roundTripValues(
                text,
                "{\"EMail\" : \"secret\"}",
                "{\"body\": \"{\\\"email\\\": \\\"secret\\\"}\"}",
                "{\"user.email\": \"secr",
                "{\"name\": \"email me\", \"hasemail\": true}",
                "email",
                null))
        .containsExactly(
            UNKNOWN,
            UNKNOWN,
            UNKNOWN,
            "{\"name\": \"email me\", \"hasemail\": true}",
            "email",
            null);
  }

  @Test
  void aMapIsUnknownWhereItHasTheKey() {
    TupleShape tagged = Shapes.generic(Tagged.class).redact(Set.of(), EMAIL);
    assertThat(
            BatchReader.roundTrip(
                tagged, new Tagged(Map.of("Email", "secret")), new Tagged(Map.of("to", "email"))))
        .containsExactly(map("tags", UNKNOWN), map("tags", Map.of("to", "email")));
  }

  @Test
  void soIsOneWhoseKeysMayBeAnything() {
    TupleShape loose = Shapes.generic(Loose.class);
    Loose tuple = new Loose(Map.of("email", "secret"));
    assertThat(allText(loose, tuple)).contains("secret");
    assertThat(BatchReader.roundTrip(loose.redact(Set.of(), EMAIL), tuple))
        .containsExactly(map("tags", UNKNOWN));
  }

  @Test
  void inJsonOnlyWhatIsUnderTheKeyIsUnknown() {
    JsonText json = new JsonText(EMAIL);
    assertThat(json.of(List.of(new User("ann", "secret"), "{\"email\": \"secret\"}")))
        .isEqualTo("[{\"name\":\"ann\",\"email\":{\"$unknown\":true}},{\"$unknown\":true}]");
    TupleShape any = Shapes.generic(Object.class).redact(Set.of(), EMAIL);
    assertThat(BatchReader.roundTripValues(any, Map.of(new User("ann", "secret"), 1)))
        .containsExactly(UNKNOWN);
  }

  private static String allText(TupleShape shape, Object tuple) {
    BatchWriter writer = new BatchWriter(shape);
    writer.append(tuple, 0);
    return Arrays.stream(writer.buffers().texts).map(String::new).collect(Collectors.joining());
  }
}
