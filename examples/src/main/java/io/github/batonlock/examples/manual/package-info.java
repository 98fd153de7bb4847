/** The code that the README and the manual show. A test keeps the two alike. */
@NullMarked
package io.github.batonlock.examples.manual;

import org.jspecify.annotations.NullMarked;
