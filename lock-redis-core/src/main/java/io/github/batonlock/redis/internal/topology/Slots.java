package io.github.batonlock.redis.internal.topology;

import static java.nio.charset.StandardCharsets.UTF_8;

/** Redis Cluster's hash slots. */
public final class Slots {
  public static final int COUNT = 16_384;

  private static final int[] TAGS = tags();

  private Slots() {}

  /** A key's slot. If it has text between its first pair of braces, only that text is hashed. */
  public static int of(String key) {
    int open = key.indexOf('{');
    int close = open < 0 ? -1 : key.indexOf('}', open);
    return crc16(close > open + 1 ? key.substring(open + 1, close) : key) % COUNT;
  }

  /** The smallest number whose digits hash to the slot. Part of the stored format. */
  public static int tag(int slot) {
    return TAGS[slot];
  }

  private static int[] tags() {
    int[] tags = new int[COUNT];
    boolean[] found = new boolean[COUNT];
    for (int tag = 0, missing = COUNT; missing > 0; tag++) {
      int slot = of(Integer.toString(tag));
      if (!found[slot]) {
        found[slot] = true;
        tags[slot] = tag;
        missing--;
      }
    }
    return tags;
  }

  /** CRC-16/XMODEM, a byte at a time. */
  private static int crc16(String text) {
    int crc = 0;
    for (byte next : text.getBytes(UTF_8)) {
      int x = ((crc >> 8) ^ next) & 0xff;
      x ^= x >> 4;
      crc = ((crc << 8) ^ (x << 12) ^ (x << 5) ^ x) & 0xffff;
    }
    return crc;
  }
}
