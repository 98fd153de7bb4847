<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- No parent: whoever imports this would inherit the parent's versions of other libraries. -->
  <groupId>io.github.batonlock</groupId>
  <artifactId>lock-bom</artifactId>
  <version>0.2.0</version>
  <packaging>pom</packaging>

  <name>Baton BOM</name>
  <description>One version for all of Baton's modules.</description>
  <url>https://github.com/batonlock/baton</url>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0.txt</url>
    </license>
  </licenses>

  <developers>
    <developer>
      <name>The Baton maintainers</name>
    </developer>
  </developers>

  <scm>
    <url>https://github.com/batonlock/baton</url>
    <connection>scm:git:https://github.com/batonlock/baton.git</connection>
  </scm>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.github.batonlock</groupId>
        <artifactId>lock-api</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.github.batonlock</groupId>
        <artifactId>lock-inmemory</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.github.batonlock</groupId>
        <artifactId>lock-redis-core</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.github.batonlock</groupId>
        <artifactId>lock-redis-jedis</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.github.batonlock</groupId>
        <artifactId>lock-redis-lettuce</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.github.batonlock</groupId>
        <artifactId>lock-jdbc</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.github.batonlock</groupId>
        <artifactId>lock-tck</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.github.batonlock</groupId>
        <artifactId>lock-reactor</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.github.batonlock</groupId>
        <artifactId>lock-spring-boot-starter</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <pluginManagement>
      <plugins>
        <!-- So that `mvn spotless:apply` at the root finds its plugin here too. -->
        <plugin>
          <groupId>com.diffplug.spotless</groupId>
          <artifactId>spotless-maven-plugin</artifactId>
          <version>3.11.0</version>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>

  <profiles>
    <!-- The same as in the root pom.xml, which this module does not inherit. -->
    <profile>
      <id>release</id>
      <properties>
        <altDeploymentRepository>bundle::file://${maven.multiModuleProjectDirectory}/target/release</altDeploymentRepository>
      </properties>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-gpg-plugin</artifactId>
            <version>3.2.8</version>
            <executions>
              <execution>
                <goals>
                  <goal>sign</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-deploy-plugin</artifactId>
            <version>3.2.0</version>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
