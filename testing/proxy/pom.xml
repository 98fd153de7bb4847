<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.github.batonlock</groupId>
    <artifactId>testing</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>test-proxy</artifactId>
  <name>Baton test proxy</name>
  <description>Network faults and latency between a client and a test server.</description>

  <dependencies>
    <dependency>
      <groupId>io.github.batonlock</groupId>
      <artifactId>test-servers</artifactId>
      <version>${project.version}</version>
    </dependency>
    <!-- For the kit's TCP proxy alone. -->
    <dependency>
      <groupId>io.github.batonlock</groupId>
      <artifactId>lock-tck</artifactId>
      <version>${project.version}</version>
      <exclusions>
        <exclusion>
          <groupId>net.jqwik</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>
</project>
