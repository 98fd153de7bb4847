/** The Jedis transport. Not API: any release may change it. */
@NullMarked
package io.github.batonlock.redis.jedis.internal;

import org.jspecify.annotations.NullMarked;
