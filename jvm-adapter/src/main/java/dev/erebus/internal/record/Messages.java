package dev.erebus.internal.record;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** Protobuf's generated classes, whose fields are packed, and are read through their getters. */
final class Messages {
  private static final String NUMBER = "_FIELD_NUMBER";

  private Messages() {}

  static boolean isMessage(Class<?> type) {
    return JavaType.descendsFrom(type, ".protobuf.MessageLite");
  }

  /** By each field's name in the .proto file, in lower case. */
  static Map<String, Method> getters(Class<?> type) {
    Map<String, Method> getters = new HashMap<>();
    for (Method method : type.getDeclaredMethods()) {
      if (method.getParameterCount() == 0
          && Modifier.isPublic(method.getModifiers())
          && !method.isBridge()) {
        getters.put(method.getName().toLowerCase(Locale.ROOT), method);
      }
    }
    Map<String, Method> byField = new LinkedHashMap<>();
    for (Field constant : type.getDeclaredFields()) {
      if (constant.getName().endsWith(NUMBER)) {
        String name = constant.getName().replace(NUMBER, "").toLowerCase(Locale.ROOT);
        Stream.of("", "list")
            .map(ending -> getters.get("get" + name.replace("_", "") + ending))
            .filter(Objects::nonNull)
            .findFirst()
            .ifPresent(getter -> byField.put(name, getter));
      }
    }
    return byField;
  }
}
