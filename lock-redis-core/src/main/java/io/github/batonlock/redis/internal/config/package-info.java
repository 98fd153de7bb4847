/**
 * Where a Redis is and how to log in to it, and the URLs that say so. It uses no other internal
 * package of this module. Not API: any release may change it.
 */
@NullMarked
package io.github.batonlock.redis.internal.config;

import org.jspecify.annotations.NullMarked;
