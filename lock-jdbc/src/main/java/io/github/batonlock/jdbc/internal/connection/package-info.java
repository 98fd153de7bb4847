/** Runs JDBC calls in bounded time, and says what their failures mean. */
@NullMarked
package io.github.batonlock.jdbc.internal.connection;

import org.jspecify.annotations.NullMarked;
