package io.github.batonlock.redis.internal.lock;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.servers.Admin;
import io.github.batonlock.servers.RedisServer;
import io.github.batonlock.testing.Fixture;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The scripts' shortcuts repeat some of the general code. So the same random requests go to the
 * scripts with and without them, and each has to reply, publish and store the same.
 */
class ShortcutsTest extends Fixture {
  private static final int STEPS = 2_000;
  private static final Keys KEYS = Keys.of("lock:", "job");
  private static final String LOCK = KEYS.all()[0];
  private static final String COUNTER = KEYS.all()[1];
  private static final String QUEUE = KEYS.all()[2];
  private static final String PLACES = KEYS.all()[3];
  private static final String HOLDERS = KEYS.all()[4];
  private static final Pattern OWNER = Pattern.compile("owner\\d");
  private static final String HEARD = "heard";

  // None ends during the test, and what is left of each keeps its own number of digits.
  private static final String SHORT_LEASE = "900000";
  private static final String PLACE_LIFE = "9000000";
  private static final String LONG_LEASE = "90000000";
  private static final Pattern TIME_OR_TIME_LEFT = Pattern.compile("\\b(1\\d{15}|\\d{6,10})\\b");

  private final RedisServer redis = closing(RedisServer.start());
  private final Admin subscriber = closing(redis.admin());
  private final Random random = new Random(1);

  /** All rights, and then all but each command that the shortcuts call. */
  static Stream<String> rights() {
    Stream<String> commands =
        Stream.of(Script.ACQUIRE, Script.RELEASE)
            .map(script -> script.command(false, KEYS)[1])
            .map(source -> source.substring(0, source.indexOf("if answered and reply")))
            .flatMap(shortcut -> Pattern.compile("call\\('(\\w+)'").matcher(shortcut).results())
            .map(call -> "-" + call.group(1));
    return Stream.concat(Stream.of("+@all"), commands.distinct());
  }

  @ParameterizedTest
  @MethodSource("rights")
  void aScriptDoesTheSameWithoutItsShortcut(String rights) {
    redis.call("ACL", "SETUSER", "node", "on", ">secret", "~*", "allchannels", "+@all", rights);
    subscriber.call("SUBSCRIBE", HEARD);
    String counted = "if answered and reply then redis.call('INCR', 'shortcuts')";
    Side with = new Side(1, source -> source.replace("if answered and reply then", counted));
    String skipped = "pcall(function() do return end";
    Side without = new Side(2, source -> source.replace("pcall(function()", skipped));

    int steps = rights.equals("+@all") ? STEPS : STEPS / 10;
    for (int step = 0; step < steps; step++) {
      Function<Side, Object> action = nextAction(without, rights);
      assertThat(with.outcomeOf(action)).as("step %d", step).isEqualTo(without.outcomeOf(action));
    }

    if (rights.equals("+@all")) {
      assertThat(Integer.parseInt((String) with.admin.call("GET", "shortcuts")))
          .isGreaterThan(steps / 10);
    }
  }

  private Function<Side, Object> nextAction(Side state, String rights) {
    String owner = "owner" + random.nextInt(6);
    String holder = state.holder() == null || random.nextInt(8) == 0 ? owner : state.holder();
    String lease = oneOf(LONG_LEASE, LONG_LEASE, LONG_LEASE, SHORT_LEASE);
    String place = "7." + owner + " " + lease + " " + oneOf(HEARD, HEARD, HEARD, "unheard", "-");
    // A grant in the reply needs no right to publish, and is lost if the script fails.
    String channel = rights.equals("+@all") ? oneOf(HEARD, "another") : "another";
    int kind = random.nextInt(100);
    if (kind < 40) {
      return side -> side.run(Script.ACQUIRE, owner, lease, "0", place, PLACE_LIFE);
    } else if (kind < 65) {
      return side -> side.run(Script.RELEASE, holder, channel);
    }
    if (kind < 72) { // A user who lacks a right may never get this far by itself.
      return Side::holdWithTwoWaiting;
    }
    String sharing = place.replaceFirst(" ", "/2 ");
    return oneOf(
        List.of(
            side -> side.run(Script.RELEASE, holder, channel, "3"),
            side -> side.run(Script.RELEASE_EXCLUSIVE, holder, channel),
            side -> side.run(Script.ACQUIRE, owner, lease, "1"),
            side -> side.run(Script.ACQUIRE, owner, lease, "0", "leave"),
            side -> side.run(Script.ACQUIRE, owner, lease, "0", place, PLACE_LIFE, "0"),
            side -> side.run(Script.ACQUIRE_SHARED, "2", owner, lease, "0", sharing, PLACE_LIFE),
            side -> side.admin.call("DEL", LOCK),
            side -> side.admin.call("DEL", COUNTER),
            side -> side.admin.call("DEL", LOCK, COUNTER, QUEUE, PLACES),
            side -> side.admin.call("SET", COUNTER, "9000000000000000"),
            side -> side.admin.call("SET", LOCK, "x".repeat(256), "PX", LONG_LEASE),
            side -> side.admin.call("PERSIST", LOCK),
            side -> List.of(side.admin.call("DEL", LOCK), side.admin.call("HSET", LOCK, "a", "b")),
            side -> side.admin.call("HSET", PLACES, side.first(), "1 " + place)));
  }

  private String oneOf(String... choices) {
    return oneOf(List.of(choices));
  }

  private <T> T oneOf(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** A database, and the scripts that run on it. */
  private final class Side {
    final Admin admin = closing(redis.admin());
    private final Admin node = closing(redis.admin());
    private final UnaryOperator<String> edit;

    Side(int database, UnaryOperator<String> edit) {
      this.edit = edit;
      node.call("AUTH", "node", "secret");
      node.call("SELECT", database);
      admin.call("SELECT", database);
    }

    Object run(Script script, String... args) {
      String[] command = script.command(false, KEYS, args);
      command[1] = edit.apply(command[1]);
      try {
        Object reply = node.call((Object[]) command);
        if (reply instanceof String grant && grant.contains(" ")) {
          admin.call("PUBLISH", HEARD, grant); // It stands for that message, and a reply of 1.
          return 1L;
        }
        return reply;
      } catch (Admin.ErrorReply refused) {
        return refused.getMessage().replaceFirst(".*(\\(in \\w+\\)).*", "$1");
      }
    }

    /** One of the holders, or null. */
    String holder() {
      String stored = admin.call("MGET", LOCK) + " " + admin.call("ZRANGE", HOLDERS, 0, -1);
      return OWNER.matcher(stored).results().map(MatchResult::group).findFirst().orElse(null);
    }

    Object holdWithTwoWaiting() {
      admin.call("DEL", LOCK, COUNTER, QUEUE, PLACES);
      for (String owner : List.of("owner0", "owner1", "owner2")) {
        String place = "7." + owner + " " + LONG_LEASE + " " + HEARD;
        admin.call(
            (Object[])
                Script.ACQUIRE.command(false, KEYS, owner, LONG_LEASE, "0", place, PLACE_LIFE));
      }
      return "done";
    }

    Object first() {
      List<?> queue = (List<?>) admin.call("ZRANGE", QUEUE, 0, 0);
      return queue.isEmpty() ? "nobody" : queue.get(0);
    }

    String outcomeOf(Function<Side, Object> action) {
      Object reply = action.apply(this);
      List<Object> all =
          Arrays.asList(
              reply,
              published(),
              admin.call("MGET", LOCK, COUNTER),
              admin.call("ZRANGE", QUEUE, 0, -1),
              admin.call("HGETALL", PLACES),
              Arrays.stream(KEYS.all()).map(key -> admin.call("PTTL", key)).toList());
      return TIME_OR_TIME_LEFT.matcher(all.toString()).replaceAll(time -> roughly(time.group()));
    }

    private List<Object> published() {
      admin.call("PUBLISH", HEARD, "end");
      List<Object> messages = new ArrayList<>();
      while (!messages.contains("end")) {
        messages.add(((List<?>) subscriber.receive()).get(2));
      }
      return messages;
    }
  }

  /** The two sides run at different times, so only the order of magnitude of a time counts. */
  private static String roughly(String time) {
    long millis = Long.parseLong(time);
    if (time.length() == 16) {
      millis = millis / 1000 - System.currentTimeMillis();
    }
    return Math.abs(millis) < 100_000 ? "now" : "(" + Long.toString(millis).length() + " digits)";
  }
}
