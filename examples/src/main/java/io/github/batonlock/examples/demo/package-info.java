/** The program behind {@code scripts/demo}. */
@NullMarked
package io.github.batonlock.examples.demo;

import org.jspecify.annotations.NullMarked;
