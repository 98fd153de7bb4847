package io.github.batonlock.redis.internal.connection;

import java.io.IOException;
import java.util.regex.Pattern;

/** An error reply from Redis. */
public final class ErrorReply extends IOException {
  private static final long serialVersionUID = 1L;

  /** Inside a script the code is not the first word. */
  private static final Pattern TRANSIENT =
      Pattern.compile(
          "\\b(LOADING|BUSY|OOM|READONLY|MASTERDOWN|CLUSTERDOWN|TRYAGAIN|NOREPLICAS|MISCONF"
              + "|UNBLOCKED|MOVED|ASK|NOSCRIPT)\\b|max number of clients|cluster is down|Script killed"
              + "|non local key");

  /** Keeps the reply but for any arguments that it quotes, as those of AUTH are secret. */
  public ErrorReply(String reply) {
    super(reply.replaceFirst("(?s),? with args beginning with.*", ""));
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }

  public boolean is(String code) {
    return getMessage().startsWith(code);
  }

  public boolean isTransient() {
    return !is("NOPERM") && TRANSIENT.matcher(getMessage()).find();
  }

  /** Said before a script starts, or when it turns to a key that it has just emptied. */
  public boolean isFromMovingSlot() {
    return is("TRYAGAIN") || getMessage().contains("non local key");
  }

  public boolean isFromReplica() {
    return isTransient() && (getMessage().contains("READONLY") || is("UNBLOCKED"));
  }
}
