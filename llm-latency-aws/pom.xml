<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.llmlatency</groupId>
    <artifactId>llm-latency-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>llm-latency-aws</artifactId>
  <description>Measures the Bedrock calls of the AWS SDK for Java 2.</description>

  <dependencies>
    <dependency>
      <groupId>io.llmlatency</groupId>
      <artifactId>llm-latency-api</artifactId>
    </dependency>
    <dependency>
      <groupId>software.amazon.awssdk</groupId>
      <artifactId>aws-core</artifactId>
      <version>${aws.version}</version>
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
              <!-- No descriptor: the SDK's jars have none either. -->
              <Automatic-Module-Name>io.llmlatency.aws</Automatic-Module-Name>
            </manifestEntries>
          </archive>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
