/**
 * Checks a lock provider against the rules: in a build with {@link
 * io.github.batonlock.tck.LockProviderTck}, or from a shell with {@link
 * io.github.batonlock.tck.Verify}.
 */
@NullMarked
package io.github.batonlock.tck;

import org.jspecify.annotations.NullMarked;
