/** Abilities that only Baton's own stores offer. Not API: any release may change it. */
@NullMarked
package io.github.batonlock.internal;

import org.jspecify.annotations.NullMarked;
