/** Network faults between a client and a test server. */
@NullMarked
package io.github.batonlock.proxy;

import org.jspecify.annotations.NullMarked;
