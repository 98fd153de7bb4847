/**
 * Real Redis and SQL servers on loopback, and ways to make them fail, for tests and benchmarks.
 * Nothing here depends on Baton, on a Redis client or on a JDBC driver.
 */
@NullMarked
package io.github.batonlock.servers;

import org.jspecify.annotations.NullMarked;
