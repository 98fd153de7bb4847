/**
 * Reads the {@code baton.*} properties, finds the application's Redis or database, opens the store,
 * and closes it last. Not API: any release may change it.
 */
@NullMarked
package io.github.batonlock.spring.internal.store;

import org.jspecify.annotations.NullMarked;
