/** What the tests of every module share. */
@NullMarked
package io.github.batonlock.testing;

import org.jspecify.annotations.NullMarked;
