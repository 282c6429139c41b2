<?xml version="1.0" encoding="UTF-8"?>
<!-- The Java client of the gRPC protocol, and the classic one as its peer. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>settle</groupId>
    <artifactId>clients</artifactId>
    <version>0</version>
  </parent>
  <artifactId>grpc-java</artifactId>

  <properties>
    <client>5.2.2</client>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.apache.rocketmq</groupId>
      <artifactId>rocketmq-client-java</artifactId>
      <version>${client}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.rocketmq</groupId>
      <artifactId>rocketmq-client</artifactId>
      <version>5.5.1</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <directory>target/${client}</directory>
    <testSourceDirectory>src</testSourceDirectory>
  </build>
</project>
