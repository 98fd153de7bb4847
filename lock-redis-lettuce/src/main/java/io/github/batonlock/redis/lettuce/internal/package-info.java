/** The Lettuce transport. Not API: any release may change it. */
@NullMarked
package io.github.batonlock.redis.lettuce.internal;

import org.jspecify.annotations.NullMarked;
