/**
 * Takes, renews and releases locks, on any store. Not API: any release may change it.
 *
 * <p>Calls go one way. {@link io.github.batonlock.internal.engine.Engine} wires the parts, and no
 * part knows it:
 *
 * <pre>
 * Candidates, Candidate         elections: a wait, a task and a release, round and round
 * Group and its two drivers     several waits, one after another
 * BlockingWait, FutureWait      drivers: turn a Waiter's outcome into a return or a completion
 * Lines, Line, LastTry, Place   waiting: who is next, and what to ask the store
 * Holdings, Holding             the leases that are open, and the state of each
 * Watchdog, Releases            keeping a lease, and giving it up
 * RequestQueue, ServerQueue     whose request goes next
 * StoreGateway                  the way to the store
 * Lifetime, Events              used by all
 * </pre>
 *
 * <p>Mutexes are taken in this order: the {@code Guard} of a line, a candidate or a group, then a
 * holding's {@code Guard}, then any one of those that are private to {@code ServerQueue}, {@code
 * RateLimitedLog} or the scheduler. None is held while the store or the user's code is called. A
 * store may call the engine while it holds mutexes of its own.
 */
@NullMarked
package io.github.batonlock.internal.engine;

import org.jspecify.annotations.NullMarked;
