/** The command {@code baton}. Its interface is the command line: there is no API here. */
@NullMarked
package io.github.batonlock.cli;

import org.jspecify.annotations.NullMarked;
