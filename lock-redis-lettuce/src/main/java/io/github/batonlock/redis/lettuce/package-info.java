/** Baton on the application's own Lettuce client. With a URL, nothing here is needed. */
@NullMarked
package io.github.batonlock.redis.lettuce;

import org.jspecify.annotations.NullMarked;
