package corpus;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.types.Row;

/**
 * An output's attributes, read independently of the adapter, and conditions that say what they are.
 */
final class Values {
  private Values() {}

  /** By path. */
  static Map<String, Object> of(Object tuple) throws Exception {
    Map<String, Object> values = new LinkedHashMap<>();
    if (tuple instanceof String && ((String) tuple).startsWith("{")) {
      new ObjectMapper()
          .readValue((String) tuple, new TypeReference<Map<String, Object>>() {})
          .forEach((key, value) -> values.put("value." + key, value));
    } else if (tuple instanceof Row) {
      IntStream.range(0, ((Row) tuple).getArity())
          .forEach(at -> values.put("f" + at, ((Row) tuple).getField(at)));
    } else {
      add(isLeaf(tuple) ? "value" : "", tuple, values);
    }
    return values;
  }

  private static boolean isLeaf(Object value) {
    return value == null
        || value instanceof Enum
        || value.getClass().isArray()
        || value.getClass().getName().startsWith("java.");
  }

  private static void add(String path, Object value, Map<String, Object> values) throws Exception {
    if (isLeaf(value)) {
      values.put(path, value instanceof String[] ? List.of((String[]) value) : value);
      return;
    }
    for (Field field : value.getClass().getDeclaredFields()) {
      if (!Modifier.isStatic(field.getModifiers())) {
        field.setAccessible(true);
        add((path.isEmpty() ? "" : path + ".") + field.getName(), field.get(value), values);
      }
    }
  }

  /** Null for a value that no condition here describes. */
  static String condition(String path, Object value) {
    if (value == null) {
      return path + " IS NULL";
    } else if (value instanceof List) {
      String items =
          ((List<?>) value).stream().map(Values::literal).collect(Collectors.joining(", "));
      return "all_match(" + path + ", v -> v IN (" + items + "))";
    } else if (value instanceof Number && Double.isNaN(((Number) value).doubleValue())) {
      return path + " <> " + path;
    }
    boolean isWhole = !(value instanceof String) || UTF_8.newEncoder().canEncode((String) value);
    return value instanceof Map || value.getClass().isArray() || !isWhole
        ? null
        : path + " = " + literal(value);
  }

  private static String literal(Object value) {
    if (value instanceof Double || value instanceof Float) {
      return "CAST('" + value + "' AS " + value.getClass().getSimpleName() + ")";
    }
    return value instanceof Number || value instanceof Boolean
        ? value.toString()
        : "'" + value.toString().replace("'", "''") + "'";
  }
}
