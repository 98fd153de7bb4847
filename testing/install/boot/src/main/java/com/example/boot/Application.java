package com.example.boot;

import io.github.batonlock.Locks;
import io.github.batonlock.spring.CurrentLease;
import io.github.batonlock.spring.Locked;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.stereotype.Service;

/** Runs one locked method, on the backend that its arguments name. */
@SpringBootApplication
public class Application {
  /** Fails unless the method runs under its lock. */
  public static void main(String[] args) {
    try (ConfigurableApplicationContext context = SpringApplication.run(Application.class, args)) {
      context.getBean(Job.class).run(context.getBean(Locks.class));
    }
  }

  @Service
  static class Job {
    @Locked(name = "install-check", waitFor = "10s")
    public void run(Locks locks) {
      if (locks.lock("install-check").tryAcquire().isPresent()) {
        throw new AssertionError("Two holders");
      }
      System.out.println("ok: " + CurrentLease.get());
    }
  }
}
