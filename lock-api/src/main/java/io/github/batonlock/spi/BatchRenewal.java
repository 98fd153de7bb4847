package io.github.batonlock.spi;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The {@linkplain LockStore#ability ability} to renew many leases in few round trips. */
public interface BatchRenewal {
  /**
   * Starts the renewals and returns one future for each, in order. Each completes in bounded time
   * with the answer, or the failure, that {@link LockStore#renew} would give. Separate futures let
   * a store keep one slow shard from delaying the answers of the others.
   */
  List<CompletableFuture<Boolean>> renewAll(List<Renewal> renewals);
}
