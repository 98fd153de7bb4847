/**
 * What the fake adds to the in-memory store: outages, and time that can jump. Not API: any release
 * may change it.
 */
@NullMarked
package io.github.batonlock.inmemory.internal.fake;

import org.jspecify.annotations.NullMarked;
