package io.github.batonlock.redis.internal;

import java.io.IOException;
import java.util.regex.Pattern;

/** An error reply from Redis. */
public final class Refusal extends IOException {
  private static final long serialVersionUID = 1L;

  /** Inside a script the code is not the first word. */
  private static final Pattern PASSING =
      Pattern.compile(
          "\\b(LOADING|BUSY|OOM|READONLY|MASTERDOWN|CLUSTERDOWN|TRYAGAIN|NOREPLICAS|MISCONF"
              + "|UNBLOCKED|MOVED|ASK|NOSCRIPT)\\b|max number of clients|cluster is down|Script killed"
              + "|non local key");

  /** Keeps the reply but for any arguments that it quotes, as those of AUTH are secret. */
  public Refusal(String reply) {
    super(reply.replaceFirst("(?s),? with args beginning with.*", ""));
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }

  boolean is(String code) {
    return getMessage().startsWith(code);
  }

  boolean mayPass() {
    return !is("NOPERM") && PASSING.matcher(getMessage()).find();
  }

  /** Said before a script starts, or when it turns to a key that it has just emptied. */
  boolean isFromMovingSlot() {
    return is("TRYAGAIN") || getMessage().contains("non local key");
  }

  boolean isFromReplica() {
    return mayPass() && (getMessage().contains("READONLY") || is("UNBLOCKED"));
  }
}
