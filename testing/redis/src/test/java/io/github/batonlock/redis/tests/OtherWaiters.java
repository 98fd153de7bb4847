package io.github.batonlock.redis.tests;

import static io.github.batonlock.redis.tests.StoredFormatTest.PLACES;
import static io.github.batonlock.redis.tests.StoredFormatTest.QUEUE;

import io.github.batonlock.servers.Admin;
import io.github.batonlock.servers.RedisServer;
import java.util.List;
import java.util.stream.Stream;

/** Another process's places in the queue for "job". They never lapse, and never ask again. */
final class OtherWaiters implements AutoCloseable {
  private static final String CHANNEL = "lock:grants:others";
  private static final String END = "end-of-messages";

  private final RedisServer redis;
  private final Admin subscriber;

  OtherWaiters(RedisServer redis) {
    this.redis = redis;
    subscriber = redis.admin();
    subscriber.call("SUBSCRIBE", CHANNEL);
  }

  /** Adds places at the back. Each has its owner id as its ticket, so "a/3" shares by 3. */
  void join(String... owners) {
    for (String owner : owners) {
      List<String> last = redis.list("ZRANGE", QUEUE, -1, -1, "WITHSCORES");
      redis.call("ZADD", QUEUE, last.isEmpty() ? 1 : Double.parseDouble(last.get(1)) + 1, owner);
      redis.call("HSET", PLACES, owner, "9000000000000000 " + owner + " 600000 " + CHANNEL);
    }
  }

  /** What has been published to these places since the last call. */
  List<String> messages() {
    redis.call("PUBLISH", CHANNEL, END);
    return Stream.generate(() -> (String) ((List<?>) subscriber.receive()).get(2))
        .takeWhile(message -> !message.equals(END))
        .toList();
  }

  /** The {@link #messages}, each as "OWNER granted" or "OWNER woken". */
  List<String> told() {
    return messages().stream()
        .map(message -> message.replaceFirst(" .*", message.endsWith(" 0") ? " woken" : " granted"))
        .toList();
  }

  @Override
  public void close() {
    subscriber.close();
  }
}
