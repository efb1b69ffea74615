<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- No parent, whose versions of OkHttp and OpenTelemetry would otherwise become the user's. -->
  <groupId>io.llmlatency</groupId>
  <artifactId>llm-latency-bom</artifactId>
  <version>0.2.0</version>
  <packaging>pom</packaging>

  <description>The versions of llm-latency's modules.</description>
  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0</url>
    </license>
  </licenses>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.llmlatency</groupId>
        <artifactId>llm-latency-api</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.llmlatency</groupId>
        <artifactId>llm-latency-otel</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.llmlatency</groupId>
        <artifactId>llm-latency-okhttp</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.llmlatency</groupId>
        <artifactId>llm-latency-jdk</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.llmlatency</groupId>
        <artifactId>llm-latency-anthropic</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.llmlatency</groupId>
        <artifactId>llm-latency-aws</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.llmlatency</groupId>
        <artifactId>llm-latency-micrometer</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.llmlatency</groupId>
        <artifactId>llm-latency-spring</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.llmlatency</groupId>
        <artifactId>llm-latency-spring-boot-starter</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.2.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-deploy-plugin</artifactId>
          <version>3.1.4</version>
        </plugin>
        <plugin>
          <!-- Every module must know it, or `mvn spotless:apply` fails at the root. -->
          <groupId>com.diffplug.spotless</groupId>
          <artifactId>spotless-maven-plugin</artifactId>
          <version>3.11.0</version>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
