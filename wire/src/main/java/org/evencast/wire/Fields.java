package org.evencast.wire;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The typed fields of a message. Types that nobody asks for are skipped. */
public final class Fields {
  private record Field(int type, WireReader value) {}

  private final List<Field> fields = new ArrayList<>();

  /** Reads fields up to the end of {@code reader}. */
  public Fields(WireReader reader) throws WireException {
    while (reader.hasMore()) {
      fields.add(new Field(reader.octet(), reader.counted()));
    }
  }

  public @Nullable WireReader find(int type) {
    for (Field field : fields) {
      if (field.type == type) {
        return field.value;
      }
    }
    return null;
  }

  public boolean has(int type) {
    return find(type) != null;
  }

  public WireReader get(int type) throws WireException {
    WireReader value = find(type);
    if (value == null) {
      throw new WireException("field " + type + " is absent");
    }
    return value;
  }

  /** The field's value, or an empty one. */
  public WireReader orEmpty(int type) {
    WireReader value = find(type);
    return value == null ? new WireReader(new byte[0]) : value;
  }

  /** Every value of a field that may be repeated. */
  public List<WireReader> all(int type) {
    return fields.stream().filter(field -> field.type == type).map(Field::value).toList();
  }
}
