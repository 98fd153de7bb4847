<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.github.batonlock</groupId>
    <artifactId>lock-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>testing</artifactId>
  <packaging>pom</packaging>
  <name>Baton testing</name>
  <description>The test rigs and the benchmarks. Nothing in this folder is published.</description>

  <modules>
    <module>support</module>
    <module>servers</module>
    <module>proxy</module>
    <module>redis</module>
    <module>redis-tck</module>
    <module>jdbc</module>
    <module>kotlin</module>
    <module>spring</module>
    <module>migration</module>
    <module>releases</module>
    <module>chaos</module>
    <module>benchmarks</module>
  </modules>

  <properties>
    <maven.install.skip>true</maven.install.skip>

    <redisson.version>4.8.0</redisson.version>
    <shedlock.version>7.10.1</shedlock.version>
    <spring-integration.version>7.2.0</spring-integration.version>
  </properties>

  <profiles>
    <profile>
      <id>lint</id>
      <modules>
        <module>install</module>
      </modules>
    </profile>
  </profiles>
</project>
