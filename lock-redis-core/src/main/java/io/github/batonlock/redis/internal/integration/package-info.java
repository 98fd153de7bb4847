/**
 * The way in for Baton's own framework integrations, such as the Spring Boot starter. They use no
 * other internal package, so the rest can change without them. No type of another internal package
 * appears in a signature that they use; {@code ClientFollower} is for the providers. Not API: any
 * release may change it.
 */
@NullMarked
package io.github.batonlock.redis.internal.integration;

import org.jspecify.annotations.NullMarked;
