/**
 * Reads the {@code baton.*} properties and the application's Redis settings, and opens the store.
 * Not API: any release may change it.
 */
@NullMarked
package io.github.batonlock.spring.internal.store;

import org.jspecify.annotations.NullMarked;
