/** Distributed locks with leases and fencing tokens. Start at {@link io.github.batonlock.Locks}. */
@NullMarked
package io.github.batonlock;

import org.jspecify.annotations.NullMarked;
