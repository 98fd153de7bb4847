package io.github.batonlock.internal.engine;

import io.github.batonlock.internal.time.Scheduler;

/**
 * What the places of one {@code Locks} work with.
 *
 * @param asks sends their requests
 * @param withdrawals releases the owner ids that yield no lease
 */
record Places(
    StoreGateway store,
    RequestQueue asks,
    BackgroundReleases withdrawals,
    Holdings holdings,
    OwnerIds ownerIds,
    Scheduler scheduler) {}
