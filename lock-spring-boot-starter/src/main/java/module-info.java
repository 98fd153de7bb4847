/** Baton for Spring Boot. Start at {@link io.github.batonlock.spring.Locked}. */
module io.github.batonlock.spring {
  requires transitive io.github.batonlock;
  requires io.github.batonlock.reactor;
  requires io.github.batonlock.redis;
  requires spring.aop;
  requires spring.beans;
  requires spring.boot;
  requires spring.boot.autoconfigure;
  requires spring.context;
  requires spring.core;
  requires spring.expression;
  requires static com.zaxxer.hikari;
  requires static io.github.batonlock.jdbc;
  requires static kotlin.stdlib;
  requires static kotlinx.coroutines.core;
  requires static micrometer.commons;
  requires static micrometer.core;
  requires static micrometer.observation;
  requires static org.jspecify;
  requires static spring.boot.actuator;
  requires static spring.boot.actuator.autoconfigure;
  requires static spring.boot.health;
  requires static spring.data.redis;
  requires static spring.tx;

  exports io.github.batonlock.spring;

  // Spring creates and binds these classes by reflection.
  opens io.github.batonlock.spring;
  opens io.github.batonlock.spring.internal.actuator;
  opens io.github.batonlock.spring.internal.advice;
  opens io.github.batonlock.spring.internal.store;
  opens io.github.batonlock.spring.internal.transaction;
}
