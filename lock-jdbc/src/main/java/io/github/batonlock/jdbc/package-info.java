/** Locks in PostgreSQL, MySQL or MariaDB. */
@NullMarked
package io.github.batonlock.jdbc;

import org.jspecify.annotations.NullMarked;
