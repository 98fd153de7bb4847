/**
 * What the rules say: the list of rules, the calls that a store can get, and the answers that it
 * may give. Not API: any release may change it.
 */
@NullMarked
package io.github.batonlock.tck.internal.model;

import org.jspecify.annotations.NullMarked;
