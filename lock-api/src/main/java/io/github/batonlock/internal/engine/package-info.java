/** Takes, renews and releases locks, on any store. Not API: any release may change it. */
@NullMarked
package io.github.batonlock.internal.engine;

import org.jspecify.annotations.NullMarked;
