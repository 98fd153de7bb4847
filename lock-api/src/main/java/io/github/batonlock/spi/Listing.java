package io.github.batonlock.spi;

import io.github.batonlock.LockStatus;
import java.util.List;

/**
 * The {@linkplain LockStore#ability ability} to tell which names are held, and by whom. Neither
 * call changes a lock, or keeps the store from serving others.
 */
public interface Listing {
  /** All current holders of the name, each with its own remaining time. None if it is free. */
  LockStatus status(String name);

  /**
   * The held names that start with the prefix, each once and in any order. If there are more than
   * {@code limit}, which is 1 or more, it gives any that many. The prefix is plain text, compared
   * exactly, and may be empty. The answer need not be a snapshot: a name that is taken or freed
   * during the call may be in it or not.
   *
   * @throws UnsupportedOperationException if the store cannot search by prefix, as when it keeps
   *     only a hash of each name
   */
  List<LockStatus> held(String prefix, int limit);
}
