/** Locks in the JVM's own memory: the {@code memory:} provider, and a fake for unit tests. */
@NullMarked
package io.github.batonlock.inmemory;

import org.jspecify.annotations.NullMarked;
