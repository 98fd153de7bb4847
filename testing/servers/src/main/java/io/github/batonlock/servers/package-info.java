/**
 * Real Redis servers on loopback, and ways to make them fail, for tests and benchmarks. Nothing
 * here depends on Baton or on a Redis client.
 */
@NullMarked
package io.github.batonlock.servers;

import org.jspecify.annotations.NullMarked;
