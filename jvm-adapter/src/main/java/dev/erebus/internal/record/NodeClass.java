package dev.erebus.internal.record;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/** What one class of Jackson's nodes holds, and the way to get at it. It is known by its name. */
final class NodeClass {
  private static final String PACKAGE = ".databind.node.";

  enum Holds {
    FIELDS,
    ITEMS,
    TEXT,
    WHOLE,
    FRACTION,
    FLAG,
    NULL,
    /** It is a rarer node, or no node at all. */
    OTHER
  }

  final Holds holds;

  /** From the node to its primitive, its string or an iterator of its fields, if it has such. */
  final MethodHandle content;

  private NodeClass(Holds holds, MethodHandle content) {
    this.holds = holds;
    this.content = content;
  }

  static NodeClass of(Class<?> type) {
    int at = type.getName().lastIndexOf(PACKAGE);
    switch (at < 0 ? "" : type.getName().substring(at + PACKAGE.length())) {
      case "ObjectNode":
        return by(Holds.FIELDS, type, "fields");
      case "ArrayNode":
        return plain(Holds.ITEMS);
      case "TextNode":
        return by(Holds.TEXT, type, "textValue");
      case "IntNode":
      case "LongNode":
        return by(Holds.WHOLE, type, "longValue");
      case "DoubleNode":
        return by(Holds.FRACTION, type, "doubleValue");
      case "BooleanNode":
        return by(Holds.FLAG, type, "booleanValue");
      case "NullNode":
        return plain(Holds.NULL);
      default:
        return plain(Holds.OTHER);
    }
  }

  private static NodeClass plain(Holds holds) {
    return new NodeClass(holds, MethodHandles.empty(MethodType.methodType(void.class)));
  }

  /** A version of Jackson that lacks the method has its nodes written as their own text. */
  private static NodeClass by(Holds holds, Class<?> type, String method) {
    try {
      MethodHandle getter = MethodHandles.lookup().unreflect(type.getMethod(method));
      return new NodeClass(holds, getter.asType(getter.type().erase()));
    } catch (ReflectiveOperationException e) {
      return plain(Holds.OTHER);
    }
  }
}
