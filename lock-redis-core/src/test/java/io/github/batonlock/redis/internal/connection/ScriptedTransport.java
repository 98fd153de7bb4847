package io.github.batonlock.redis.internal.connection;

import io.github.batonlock.internal.time.Deadline;
import io.github.batonlock.redis.internal.config.Endpoint;
import java.io.IOException;
import java.net.ConnectException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** A transport with no network, whose servers answer as the test says. Any other server is down. */
public class ScriptedTransport implements Transport {
  /** Answers one command. Throwing breaks the connection. */
  public interface Server {
    Object answer(List<String> command) throws IOException;
  }

  private record Subscriber(
      Endpoint server, String channel, Consumer<String> onMessage, Runnable onEnd) {}

  private final Map<Endpoint, Server> servers = new ConcurrentHashMap<>();
  private final Set<CommandConnection> open = ConcurrentHashMap.newKeySet();
  private final List<Subscriber> subscribers = new CopyOnWriteArrayList<>();
  private final AtomicInteger connects = new AtomicInteger();

  /** Starts a server, or changes how it answers. */
  public void serve(Endpoint address, Server server) {
    servers.put(address, server);
  }

  public void takeDown(Endpoint address) {
    servers.remove(address);
  }

  /** Returns how many subscribers got the message. */
  public int publish(Endpoint server, String channel, String message) {
    List<Subscriber> receivers =
        subscribers.stream()
            .filter(each -> each.server.equals(server) && each.channel.equals(channel))
            .toList();
    receivers.forEach(each -> each.onMessage.accept(message));
    return receivers.size();
  }

  public void breakSubscriptions() {
    List<Subscriber> broken = List.copyOf(subscribers);
    subscribers.removeAll(broken);
    broken.forEach(each -> each.onEnd.run());
  }

  /** How many command connections have been made so far. */
  public int connects() {
    return connects.get();
  }

  /** Subscriptions count too. */
  public int openConnections() {
    return open.size() + subscribers.size();
  }

  @Override
  public CommandConnection connect(Endpoint address) throws IOException {
    reach(address);
    var connection =
        new CommandConnection() {
          @Override
          public List<Object> exchange(List<String[]> commands, Deadline deadline)
              throws IOException {
            Server server = reach(address);
            List<Object> replies = new ArrayList<>();
            for (String[] command : commands) {
              replies.add(server.answer(List.of(command)));
            }
            return replies;
          }

          @Override
          public void close() {
            open.remove(this);
          }
        };
    connects.incrementAndGet();
    open.add(connection);
    return connection;
  }

  @Override
  public Subscription subscribe(
      Endpoint address, String channel, Consumer<String> onMessage, Runnable onEnd)
      throws IOException {
    if (reach(address).answer(List.of("SUBSCRIBE", channel)) instanceof ErrorReply error) {
      throw error;
    }
    Subscriber subscriber = new Subscriber(address, channel, onMessage, onEnd);
    subscribers.add(subscriber);
    return () -> subscribers.remove(subscriber);
  }

  @Override
  public boolean multiplexes() {
    return false;
  }

  private Server reach(Endpoint address) throws ConnectException {
    Server server = servers.get(address);
    if (server == null) {
      throw new ConnectException(address + " is down");
    }
    return server;
  }
}
