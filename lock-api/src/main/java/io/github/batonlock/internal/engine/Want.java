package io.github.batonlock.internal.engine;

/**
 * What a waiter asks the store for: a duration in nanoseconds, and a limit on the holders. A grant
 * can only go to a waiter that wants exactly what its place asked for.
 */
record Want(long duration, int limit) {}
