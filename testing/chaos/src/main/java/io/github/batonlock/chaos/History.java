package io.github.batonlock.chaos;

import static java.lang.Integer.parseInt;
import static java.lang.Long.parseLong;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * What the journals of one run say. A line is a time from {@code System.nanoTime}, which all JVMs
 * of a host share, and then one of:
 *
 * <pre>
 * lock NAME LEASE-NANOS LOWEST-LIMIT HIGHEST-LIMIT
 * grouped NAME                    crowded NAME                  see {@link Name.Use}
 * replicated                      the only replica confirms each grant and renewal
 * started PROCESS                 killed PROCESS                closed PROCESS
 * acquired ID PROCESS NAME TOKEN CALLED-AT LIMIT [WAY]          (timed after the call returned)
 * gave-up WAY                     late PROCESS CALL             a call got nothing; took too long
 * valid ID                        isValid() was true            (timed before it was asked)
 * releasing ID                                                  (timed before the call)
 * released ID kept|lost yes|no|none                             the result, and the store's answer
 * told ID REASON                  the loss listener ran
 * write NAME TOKEN VALUE accepted|refused
 * fault KIND TARGET MILLIS
 * loss END KIND one-master|two-masters NAME,NAME                Redis may have lost these locks
 * calm END PROCESS,PROCESS        no fault was in force
 * key KEY PTTL                    thread PROCESS NAME           what was there at the end
 * error TEXT                      end
 * </pre>
 */
final class History {
  private static final long NEVER = Long.MAX_VALUE;

  /** One lease, as its holder saw it. It was valid at least from {@code from} to {@code until}. */
  static final class Hold {
    final String process;
    final String name;
    final long token;
    final long called;
    final int limit;
    final long from;
    long until = Long.MIN_VALUE;
    long releasing = NEVER;
    long released = NEVER;
    boolean releaseSaidLost;
    String storeAnswer = "none";
    long told = NEVER;
    String reason = "";

    Hold(String process, String name, long token, long called, int limit, long from) {
      this.process = process;
      this.name = name;
      this.token = token;
      this.called = called;
      this.limit = limit;
      this.from = from;
    }

    boolean isShared() {
      return limit > 1;
    }

    boolean wasReleased() {
      return released != NEVER;
    }

    boolean wasTold() {
      return told != NEVER;
    }

    /** The last moment at which the holder is known to have been inside its section. */
    long left() {
      return releasing != NEVER ? releasing : Math.max(from, until);
    }

    @Override
    public String toString() {
      return "the lease of " + process + " on " + name + " with token " + token;
    }
  }

  /** From {@code start} on, Redis may have forgotten what was written before {@code end}. */
  record Loss(long start, long end, String kind, boolean twoMasters, List<String> names) {}

  /** The limits are those that workers ask for. */
  record Lock(long leaseNanos, int lowestLimit, int highestLimit) {}

  record Write(String name, long token, long value, boolean accepted) {}

  record Calm(long start, long end, List<String> processes) {}

  record Key(String key, long millisLeft) {}

  final Map<String, Lock> locks = new TreeMap<>();
  final Set<String> grouped = new TreeSet<>();
  final Set<String> crowded = new TreeSet<>();
  final Map<String, Hold> holds = new LinkedHashMap<>();
  final Map<String, Integer> leasesByWay = new TreeMap<>();
  final Map<String, Integer> gaveUpByWay = new TreeMap<>();
  final List<String> lateCalls = new ArrayList<>();
  final List<Write> writes = new ArrayList<>();
  final Map<String, Integer> faults = new TreeMap<>();
  final List<Loss> losses = new ArrayList<>();
  final List<Calm> calms = new ArrayList<>();
  final List<Key> keys = new ArrayList<>();
  final List<String> threads = new ArrayList<>();
  final List<String> errors = new ArrayList<>();
  final Set<String> started = new HashSet<>();
  final Set<String> closed = new HashSet<>();
  final Set<String> killed = new HashSet<>();
  boolean replicated;
  boolean complete;

  static History read(Path folder) throws IOException {
    History history = new History();
    try (Stream<Path> files = Files.list(folder)) {
      for (Path file : files.filter(f -> f.toString().endsWith(Journal.SUFFIX)).toList()) {
        history.add(Files.readString(file));
      }
    }
    return history;
  }

  /** Adds one journal. A last line that a kill cut short is left out. */
  History add(String journal) {
    for (String line : journal.substring(0, journal.lastIndexOf('\n') + 1).lines().toList()) {
      try {
        String[] words = line.split(" ", -1);
        add(parseLong(words[0]), words, line);
      } catch (RuntimeException e) {
        throw new IllegalArgumentException("This is not a line of a history: " + line, e);
      }
    }
    return this;
  }

  long leaseOf(String name) {
    return requireNonNull(locks.get(name), "The history has no lock " + name).leaseNanos;
  }

  private void add(long time, String[] w, String line) {
    switch (w[1]) {
      case "lock" -> locks.put(w[2], new Lock(parseLong(w[3]), parseInt(w[4]), parseInt(w[5])));
      case "grouped" -> grouped.add(w[2]);
      case "crowded" -> crowded.add(w[2]);
      case "replicated" -> replicated = true;
      case "started" -> started.add(w[2]);
      case "killed" -> killed.add(w[2]);
      case "closed" -> closed.add(w[2]);
      case "acquired" -> {
        holds.put(
            w[2], new Hold(w[3], w[4], parseLong(w[5]), parseLong(w[6]), parseInt(w[7]), time));
        leasesByWay.merge(w.length > 8 ? w[8] : "thread", 1, Integer::sum);
      }
      case "gave-up" -> gaveUpByWay.merge(w[2], 1, Integer::sum);
      case "late" -> lateCalls.add(line.split(" ", 3)[2]);
      case "valid" -> hold(w[2]).until = time;
      case "releasing" -> hold(w[2]).releasing = time;
      case "released" -> {
        Hold hold = hold(w[2]);
        hold.released = time;
        hold.releaseSaidLost = w[3].equals("lost");
        hold.storeAnswer = w[4];
      }
      case "told" -> {
        hold(w[2]).told = time;
        hold(w[2]).reason = w[3];
      }
      case "write" ->
          writes.add(new Write(w[2], parseLong(w[3]), parseLong(w[4]), w[5].equals("accepted")));
      case "fault" -> faults.merge(w[2], 1, Integer::sum);
      case "loss" ->
          losses.add(new Loss(time, parseLong(w[2]), w[3], w[4].equals("two-masters"), list(w[5])));
      case "calm" -> calms.add(new Calm(time, parseLong(w[2]), list(w[3])));
      case "key" -> keys.add(new Key(w[2], parseLong(w[3])));
      case "thread" -> threads.add(line.split(" ", 3)[2]);
      case "error" -> errors.add(line.split(" ", 3)[2]);
      case "end" -> complete = true;
      default -> throw new IllegalArgumentException("Unknown event " + w[1]);
    }
  }

  private Hold hold(String id) {
    return requireNonNull(holds.get(id));
  }

  private static List<String> list(String commaSeparated) {
    return List.of(commaSeparated.split(",", -1));
  }
}
