/** A small service that takes a lock, to be tested with the fake. */
@NullMarked
package io.github.batonlock.examples.billing;

import org.jspecify.annotations.NullMarked;
