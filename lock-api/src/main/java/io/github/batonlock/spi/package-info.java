/** What a backend implements: a {@link io.github.batonlock.spi.LockProvider} and its store. */
@NullMarked
package io.github.batonlock.spi;

import org.jspecify.annotations.NullMarked;
