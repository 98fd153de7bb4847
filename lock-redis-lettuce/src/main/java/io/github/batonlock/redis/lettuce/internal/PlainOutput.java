package io.github.batonlock.redis.lettuce.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.output.CommandOutput;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decodes a reply of any shape into strings, longs and lists. A map becomes a flat list. */
final class PlainOutput extends CommandOutput<String, String, Object> {
  private record Unfinished(List<@Nullable Object> items, int size) {}

  private final Deque<Unfinished> unfinished = new ArrayDeque<>(2);

  PlainOutput() {
    super(StringCodec.UTF8, null);
  }

  @Override
  public void set(@Nullable ByteBuffer bytes) {
    add(bytes == null ? null : UTF_8.decode(bytes).toString());
  }

  @Override
  public void set(long integer) {
    add(integer);
  }

  @Override
  public void multi(int count) {
    List<@Nullable Object> items = new ArrayList<>();
    add(count < 0 ? null : items);
    if (count > 0) {
      unfinished.push(new Unfinished(items, count));
    }
  }

  private void add(@Nullable Object value) {
    Unfinished list = unfinished.peek();
    if (list == null) {
      output = value;
      return;
    }
    list.items.add(value);
    if (list.items.size() == list.size) {
      unfinished.pop();
    }
  }
}
