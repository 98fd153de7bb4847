package io.github.batonlock.sim;

import static io.github.batonlock.sim.World.MS;
import static io.github.batonlock.sim.World.NEVER;

import io.github.batonlock.StoreUnavailableException;
import java.time.Duration;
import java.util.List;

/** What becomes of the messages between one node and the store. */
public interface Network {
  /** A round trip of one millisecond. */
  Network HEALTHY = request -> List.of(new Trip(MS / 2, MS / 2));

  /** Each call returns without letting any time pass. */
  Network INSTANT = request -> List.of(new Trip(0, 0));

  /** Nothing arrives, so each call runs into its timeout. */
  Network SILENT = request -> List.of();

  /** The store runs each request, and its reply is lost. */
  Network NO_REPLIES = request -> List.of(new Trip(MS / 2, NEVER));

  /** Each call fails at once. */
  Network DOWN = failing(new StoreUnavailableException("Connection refused", null));

  /** The delays of one copy of a request and of its reply, in nanoseconds. */
  record Trip(long there, long back) {}

  /** One trip for each copy that reaches the store. What this throws, the call throws. */
  List<Trip> carry(Request request);

  /** One delay for each copy of the grant message that reaches a waiter. */
  default List<Long> announce(Request waiter) {
    return List.of(MS / 2);
  }

  /** If not, the waiter's next request takes no place in the queue, and it has to poll. */
  default boolean isSubscribed() {
    return true;
  }

  /** Healthy, with this round trip for requests and half of it for grants. */
  static Network withRoundTrip(Duration roundTrip) {
    long oneWay = roundTrip.toNanos() / 2;
    return new Network() {
      @Override
      public List<Trip> carry(Request request) {
        return List.of(new Trip(oneWay, oneWay));
      }

      @Override
      public List<Long> announce(Request waiter) {
        return List.of(oneWay);
      }
    };
  }

  static Network slow(Duration there, Duration back) {
    return request -> List.of(new Trip(there.toNanos(), back.toNanos()));
  }

  /** Treats one kind of request as the given network does, and the rest well. */
  static Network only(Request.Kind kind, Network network) {
    return request -> (request.kind == kind ? network : HEALTHY).carry(request);
  }

  static Network failing(RuntimeException failure) {
    return request -> {
      throw failure;
    };
  }
}
