/** Shared between Baton's own modules. Not API: any release may change it. */
@NullMarked
package io.github.batonlock.internal;

import org.jspecify.annotations.NullMarked;
