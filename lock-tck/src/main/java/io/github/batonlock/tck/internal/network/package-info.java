/** Network faults between a client and its store. Not API: any release may change it. */
@NullMarked
package io.github.batonlock.tck.internal.network;

import org.jspecify.annotations.NullMarked;
