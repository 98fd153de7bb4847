/** Options for a Redis store made from the application's own client. */
@NullMarked
package io.github.batonlock.redis;

import org.jspecify.annotations.NullMarked;
