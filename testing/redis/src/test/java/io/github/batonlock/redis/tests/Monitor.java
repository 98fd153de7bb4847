package io.github.batonlock.redis.tests;

import io.github.batonlock.servers.Admin;
import io.github.batonlock.servers.RedisServer;
import java.util.ArrayList;
import java.util.List;

/** What Redis runs, by its own {@code MONITOR}. */
final class Monitor implements AutoCloseable {
  private static final String END = "end-of-recording";

  private final Admin feed;
  private final Admin marker;

  Monitor(RedisServer redis) {
    marker = redis.admin();
    feed = redis.admin();
    feed.call("MONITOR");
  }

  /** The commands since the last call, unquoted, each after "lua" or "client". */
  List<String> commands() {
    marker.call("ECHO", END);
    List<String> commands = new ArrayList<>();
    for (String line = next(); !line.contains(END); line = next()) {
      String source = line.matches("\\S+ \\[\\d+ lua].*") ? "lua" : "client";
      commands.add(source + line.substring(line.indexOf(']') + 1).replace("\"", ""));
    }
    return commands;
  }

  private String next() {
    return (String) feed.receive();
  }

  /** Those of the {@link #commands} that came over the network. */
  List<String> requests() {
    return commands().stream().filter(command -> command.startsWith("client")).toList();
  }

  @Override
  public void close() {
    feed.close();
    marker.close();
  }
}
