/**
 * The lock store: its keys, its Lua scripts, the routing of those scripts, renewals and hand-over.
 * Start at {@code RedisStore}. It uses {@code topology}, {@code connection} and {@code config}. Not
 * API: any release may change it.
 */
@NullMarked
package io.github.batonlock.redis.internal.lock;

import org.jspecify.annotations.NullMarked;
