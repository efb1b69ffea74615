<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.llmlatency</groupId>
    <artifactId>llm-latency-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>llm-latency-anthropic</artifactId>
  <description>Measures the LLM calls of Anthropic's Java SDK.</description>

  <dependencies>
    <dependency>
      <groupId>io.llmlatency</groupId>
      <artifactId>llm-latency-api</artifactId>
    </dependency>
    <dependency>
      <groupId>com.anthropic</groupId>
      <artifactId>anthropic-java-core</artifactId>
      <version>${anthropic.version}</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive>
            <manifestEntries>
              <!-- No descriptor: not every jar that the SDK requires has one. -->
              <Automatic-Module-Name>io.llmlatency.anthropic</Automatic-Module-Name>
            </manifestEntries>
          </archive>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
