/** The benchmarks that {@code scripts/bench} runs. */
@NullMarked
package io.github.batonlock.benchmarks;

import org.jspecify.annotations.NullMarked;
