<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.github.batonlock</groupId>
    <artifactId>lock-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>lock-spring-boot-starter</artifactId>
  <name>Baton Spring Boot starter</name>
  <description>Auto-configuration, @Locked, metrics and health for Spring Boot 3.5 and 4.</description>

  <!-- The tests are in testing/spring, which uses this jar as an application does. -->
  <dependencies>
    <dependency>
      <groupId>io.github.batonlock</groupId>
      <artifactId>lock-api</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.github.batonlock</groupId>
      <artifactId>lock-redis-core</artifactId>
      <version>${project.version}</version>
    </dependency>
    <!-- Not runtime scope: Gradle would hide the fake from tests, and users would declare it again. -->
    <dependency>
      <groupId>io.github.batonlock</groupId>
      <artifactId>lock-inmemory</artifactId>
      <version>${project.version}</version>
    </dependency>

    <!-- Without Reactor, which only an application with reactive methods needs. -->
    <dependency>
      <groupId>io.github.batonlock</groupId>
      <artifactId>lock-reactor</artifactId>
      <version>${project.version}</version>
      <exclusions>
        <exclusion>
          <groupId>io.projectreactor</groupId>
          <artifactId>reactor-core</artifactId>
        </exclusion>
      </exclusions>
    </dependency>

    <!-- Both providers and neither client: Boot picks the application's client by what it finds. -->
    <dependency>
      <groupId>io.github.batonlock</groupId>
      <artifactId>lock-redis-lettuce</artifactId>
      <version>${project.version}</version>
      <scope>runtime</scope>
      <exclusions>
        <exclusion>
          <groupId>io.lettuce</groupId>
          <artifactId>lettuce-core</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.github.batonlock</groupId>
      <artifactId>lock-redis-jedis</artifactId>
      <version>${project.version}</version>
      <scope>runtime</scope>
      <exclusions>
        <exclusion>
          <groupId>redis.clients</groupId>
          <artifactId>jedis</artifactId>
        </exclusion>
      </exclusions>
    </dependency>

    <!-- Not brought along: it would rival an application's own provider for JDBC URLs, and on the
         module path it needs HikariCP, which changes the pool that Boot chooses. -->
    <dependency>
      <groupId>io.github.batonlock</groupId>
      <artifactId>lock-jdbc</artifactId>
      <version>${project.version}</version>
      <scope>provided</scope>
    </dependency>

    <!-- The application brings these, in its own versions. The starter compiles against the oldest. -->
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-actuator</artifactId>
      <version>${boot3.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-data-redis</artifactId>
      <version>${boot3.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.jetbrains.kotlinx</groupId>
      <artifactId>kotlinx-coroutines-core-jvm</artifactId>
      <version>1.8.1</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-health</artifactId>
      <version>${boot4.version}</version>
      <scope>provided</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>
</project>
