/** Baton on the application's own Jedis client. With a URL, nothing here is needed. */
@NullMarked
package io.github.batonlock.redis.jedis;

import org.jspecify.annotations.NullMarked;
