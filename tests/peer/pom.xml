<?xml version="1.0" encoding="UTF-8"?>
<!-- The jars of Apache RocketMQ, the peer that Settle is compared with. See scripts/rocketmq. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>settle</groupId>
  <artifactId>peer</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <properties>
    <rocketmq.version>5.5.1</rocketmq.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.apache.rocketmq</groupId>
      <artifactId>rocketmq-broker</artifactId>
      <version>${rocketmq.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.rocketmq</groupId>
      <artifactId>rocketmq-namesrv</artifactId>
      <version>${rocketmq.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.rocketmq</groupId>
      <artifactId>rocketmq-tools</artifactId>
      <version>${rocketmq.version}</version>
    </dependency>
  </dependencies>

  <profiles>
    <profile>
      <id>proxy</id>
      <dependencies>
        <dependency>
          <groupId>org.apache.rocketmq</groupId>
          <artifactId>rocketmq-proxy</artifactId>
          <version>${rocketmq.version}</version>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
