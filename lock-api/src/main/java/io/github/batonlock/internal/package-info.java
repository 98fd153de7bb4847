/**
 * Abilities that only Baton's own stores offer, and what its other modules need of the engine. Not
 * API: any release may change it.
 */
@NullMarked
package io.github.batonlock.internal;

import org.jspecify.annotations.NullMarked;
