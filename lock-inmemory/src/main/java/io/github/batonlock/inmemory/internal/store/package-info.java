/** The locks and queues in memory. Not API: any release may change it. */
@NullMarked
package io.github.batonlock.inmemory.internal.store;

import org.jspecify.annotations.NullMarked;
