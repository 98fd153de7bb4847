/**
 * The Redis algorithm and its routing, over a client's transport. Not API: any release may change
 * it.
 */
@NullMarked
package io.github.batonlock.redis.internal;

import org.jspecify.annotations.NullMarked;
