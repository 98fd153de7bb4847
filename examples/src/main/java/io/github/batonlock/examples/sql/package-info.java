/** A lock provider on one SQL table, written against the public SPI alone. */
@NullMarked
package io.github.batonlock.examples.sql;

import org.jspecify.annotations.NullMarked;
