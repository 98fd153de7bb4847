package io.github.batonlock.springtests;

import io.github.batonlock.Locks;
import io.github.batonlock.spring.CurrentLease;
import io.github.batonlock.spring.Locked;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.annotation.Bean;

/** An application for a JVM of its own, with few libraries. It prints the lock that it took. */
@EnableAutoConfiguration
public class SmallApp {
  @Locked(name = "greeting", key = "#who", waitFor = "20s")
  public String greet(String who) {
    return "Held " + CurrentLease.get().name();
  }

  @Bean
  @ConditionalOnProperty("own.url")
  static Locks ownLocks(@Value("${own.url}") String url) {
    return Locks.open(url);
  }

  public static void main(String[] arguments) {
    try (var app = SpringApplication.run(SmallApp.class, arguments)) {
      System.out.println(app.getBean(SmallApp.class).greet("world"));
    }
  }
}
