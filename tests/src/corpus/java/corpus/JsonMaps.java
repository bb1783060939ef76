package corpus;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;

/** Reading and writing JSON with Jackson. */
final class JsonMaps {
  private static final ObjectMapper JSON =
      new ObjectMapper().configure(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES, false);

  private JsonMaps() {}

  static void addTo(Corpus corpus) {
    corpus.map(
        "path",
        "s i d",
        in -> {
          JsonNode user = JSON.readTree(in.wildJson).path("user");
          return new Out()
              .s(user.asText())
              .i(user.asInt())
              .d(user.asDouble(1.5))
              .t(user.path("id").asText())
              .b(user.isNull());
        });
    corpus.map(
        "get",
        "s b",
        in -> {
          JsonNode root = JSON.readTree(in.wildJson);
          return new Out()
              .s(root.get("user") == null ? "absent" : root.get("user").asText())
              .b(root.hasNonNull("user"));
        });
    corpus.map(
        "reads on after what is not followed",
        "-t s ~b",
        in -> {
          JsonNode user = JSON.readTree(in.wildJson).path("user");
          return new Out().t(user.textValue()).s(user.asText()).b(user.asBoolean());
        });
    corpus.map(
        "binds",
        "user n",
        TypeInformation.of(Bound.class),
        in -> JSON.readValue(in.tidyJson, Bound.class));
    corpus.map(
        "renames a key",
        "who -n",
        TypeInformation.of(Renamed.class),
        in -> JSON.readValue(in.tidyJson, Renamed.class));
    corpus.map(
        "has a clever setter",
        "-user",
        TypeInformation.of(Clever.class),
        in -> JSON.readValue(in.tidyJson, Clever.class));
    corpus.map(
        "writes",
        "value.user value.n",
        Types.STRING,
        in -> {
          Bound bound = new Bound();
          bound.setUser(in.t);
          bound.n = in.i;
          return JSON.writeValueAsString(bound);
        });
    corpus.map(
        "builds",
        "value.who value.ok",
        Types.STRING,
        in -> JSON.createObjectNode().put("who", in.s).put("ok", in.b).toString());
    corpus.map(
        "changes a node",
        "-s",
        in -> {
          ObjectNode root = (ObjectNode) JSON.readTree(in.tidyJson);
          root.put("user", "other");
          return new Out().s(root.get("user").asText());
        });
  }

  public static class Bound {
    public int n;
    private String user;

    public String getUser() {
      return user;
    }

    public void setUser(String user) {
      this.user = user;
    }
  }

  public static class Renamed {
    @JsonProperty("user")
    public String who;

    public int n = 9;
  }

  public static class Clever {
    public String user;

    public void setUser(String user) {
      this.user = "user " + user;
    }
  }
}
