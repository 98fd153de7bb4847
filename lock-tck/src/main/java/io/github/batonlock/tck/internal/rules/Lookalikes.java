package io.github.batonlock.tck.internal.rules;

import io.github.batonlock.tck.internal.runner.ScenarioRun;
import java.util.List;

/** Names and owner ids that differ, but that some database, cache or encoding treats as equal. */
final class Lookalikes {
  private static final int NAME_ROOM = 1024 - ScenarioRun.TAG_LENGTH;
  private static final int OWNER_ROOM = 255 - ScenarioRun.TAG_LENGTH;

  /**
   * Groups of names that look alike. A "~" stands for the tag that makes a name unique, which
   * otherwise goes in front.
   */
  static final List<List<String>> NAMES =
      List.of(
          List.of("job", "Job", "JOB"),
          // Padding and trimming
          List.of("~job", "~job ", "~job  ", " ~job", "~job\u00a0", "~job\u3000"),
          List.of("a b", "a  b", "ab", "a_b", "a-b", "a+b", "a%20b", "a\u200bb", "a\u00adb"),
          // Accent folding, normal forms and special cases of collations
          List.of("cafe", "caf\u00e9", "cafe\u0301", "caf\u00e8", "caf\u00c9", "caf?"),
          List.of("ss", "\u00df", "fi", "\ufb01", "f\u0131", "\uff46\uff49"),
          List.of("\u043a\u043e\u0442", "\u043a\u0438\u0442", "\u041a\u043e\u0442", "???"),
          List.of("\u9501", "\u9396", "\u304b", "\u30ab", "\uac00", "\u1100\u1161", "\u0642"),
          // Beyond the basic plane, which three-byte UTF-8 columns cut off or replace
          List.of("x\ud83d\udd12", "x\ud83d\udd13", "x\ud83d\udd12y", "x", "x?", "x\ufffd"),
          // Hash tags, patterns, paths and quoting
          List.of("~", "{~}", "}~", "{}~", "{~", "{~}a", "{~}b", "~{}"),
          List.of("abc", "a*", "a%", "a_c", "a?c", "a.c", "a[b]c"),
          List.of("a/b", "a//b", "a/b/", "a\\b", "a:b", "a.b", "a/./b", "a", "a%2Fb"),
          List.of("o'k", "o''k", "o\"k", "ok", "o\\'k", "o;k", "o,k", "o|k", "o#k", "$1", "%s"),
          List.of("7", "07", "7.0"),
          // Names that a store might use for its own records about the name "n"
          List.of("n", "n:token", "n:fence", "n:seq", "n:counter", "n:owner", "n:queue", "n:lock"),
          // The same String.hashCode, CRC-32 or sum of bytes
          List.of("Aa", "BB", "plumless", "buckeroo", "ab", "ba"),
          // The longest, differing at the end, at the start and in the middle
          List.of(
              padded("~", "x", NAME_ROOM - 1, "a"),
              padded("~", "x", NAME_ROOM - 1, "b"),
              padded("~", "x", NAME_ROOM - 1, "")),
          List.of(padded("a", "x", NAME_ROOM - 1, "~"), padded("b", "x", NAME_ROOM - 1, "~")),
          List.of(
              padded("~", "x", 500, "a" + "x".repeat(NAME_ROOM - 501)),
              padded("~", "x", 500, "b" + "x".repeat(NAME_ROOM - 501))),
          List.of(
              padded("~", "\u9501", NAME_ROOM / 3 - 1, "\u4e00"),
              padded("~", "\u9501", NAME_ROOM / 3 - 1, "\u4e8c")));

  /** A holder, and strangers who might be mistaken for it. */
  record Owners(String holder, List<String> strangers) {}

  static final List<Owners> OWNERS =
      List.of(
          new Owners(
              "alice", List.of("bob", "Alice", "alice ", "alic", "alice2", "alice/1", "alice:1")),
          new Owners("~alice", List.of(" ~alice", "x~alice", "~al%", "~alic_", "~al*", "~alic.")),
          new Owners("alice/host/7/main/1", List.of("alice/host/7/main/2", "alice/host/7/other/1")),
          new Owners("Aa", List.of("BB")),
          new Owners("it's \"a\\b\" 100%", List.of("it's", "its \"a\\b\" 100%")),
          new Owners(
              padded("~", "x", OWNER_ROOM - 1, "a"),
              List.of(padded("~", "x", OWNER_ROOM - 1, "b"), padded("~", "x", OWNER_ROOM - 1, ""))),
          new Owners(
              padded("a", "x", OWNER_ROOM - 1, "~"),
              List.of(padded("b", "x", OWNER_ROOM - 1, "~"))));

  private Lookalikes() {}

  private static String padded(String start, String filler, int count, String end) {
    return start + filler.repeat(count) + end;
  }
}
