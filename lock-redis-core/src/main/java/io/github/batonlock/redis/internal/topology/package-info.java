/**
 * Finds the master of a key, on a single server, through sentinels or in a cluster. It uses {@code
 * connection} and {@code config}. Not API: any release may change it.
 */
@NullMarked
package io.github.batonlock.redis.internal.topology;

import org.jspecify.annotations.NullMarked;
