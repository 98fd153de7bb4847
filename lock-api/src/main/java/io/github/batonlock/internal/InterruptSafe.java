package io.github.batonlock.internal;

/**
 * The ability to finish a request although its thread is interrupted, even a virtual thread. On any
 * other store, Baton's own threads send the requests of virtual threads.
 */
public interface InterruptSafe {}
