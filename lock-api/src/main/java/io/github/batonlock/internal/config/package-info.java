/** Reads and checks settings, and finds the provider. Not API: any release may change it. */
@NullMarked
package io.github.batonlock.internal.config;

import org.jspecify.annotations.NullMarked;
