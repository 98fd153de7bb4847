/**
 * Talks to one server: the transport that a Redis client implements, reconnecting, pooling and
 * errors. It knows nothing of locks, and uses only {@code config}. Not API: any release may change
 * it.
 */
@NullMarked
package io.github.batonlock.redis.internal.connection;

import org.jspecify.annotations.NullMarked;
