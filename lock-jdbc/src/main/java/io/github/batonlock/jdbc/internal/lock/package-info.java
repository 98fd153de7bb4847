/** The lock's table and statements. docs/sql.md describes the stored format. */
@NullMarked
package io.github.batonlock.jdbc.internal.lock;

import org.jspecify.annotations.NullMarked;
