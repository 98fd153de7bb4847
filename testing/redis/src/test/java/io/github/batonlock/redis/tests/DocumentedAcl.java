package io.github.batonlock.redis.tests;

import io.github.batonlock.servers.RedisServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The rules of docs/redis-acl.md, by the heading that they stand under. */
enum DocumentedAcl {
  LOCKS("Locks"),
  HAND_OVER("Hand-over"),
  SHARING("Shared locks"),
  LISTING("Listing"),
  EVICTION_WARNING("The eviction warning"),
  DATABASE("A database other than 0"),
  REPLICAS("`replicas=N`"),
  CLUSTER("Cluster"),
  LETTUCE_CLUSTER_CLIENT("An application's Lettuce Cluster client"),
  SENTINEL("Sentinel");

  /** For a URL. */
  static final String LOGIN = "baton:PASSWORD@";

  private final String heading;

  DocumentedAcl(String heading) {
    this.heading = heading;
  }

  /** Runs the page's commands, word for word, and locks out the default user. */
  static void apply(RedisServer redis, DocumentedAcl... sections) {
    redis.call("ACL", "SETUSER", "default", "resetpass", ">unknown-to-baton");
    for (DocumentedAcl section : sections) {
      section.applyTo(redis);
    }
  }

  void applyTo(RedisServer redis) {
    redis.call(words().toArray());
  }

  /** The commands that this section allows, such as "get". */
  List<String> commands() {
    return words().stream().filter(word -> word.startsWith("+")).map(w -> w.substring(1)).toList();
  }

  private List<String> words() {
    try {
      return Files.readAllLines(Path.of("../../docs/redis-acl.md")).stream()
          .dropWhile(line -> !line.equals("## " + heading))
          .filter(line -> line.startsWith("ACL SETUSER"))
          .map(line -> List.of(line.split(" ", -1)))
          .findFirst()
          .orElseThrow();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
