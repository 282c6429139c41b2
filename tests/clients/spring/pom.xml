<?xml version="1.0" encoding="UTF-8"?>
<!-- rocketmq-spring, with the Spring Boot and Java client releases that it brings. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>settle</groupId>
    <artifactId>clients</artifactId>
    <version>0</version>
  </parent>
  <artifactId>spring</artifactId>

  <dependencies>
    <dependency>
      <groupId>org.apache.rocketmq</groupId>
      <artifactId>rocketmq-spring-boot-starter</artifactId>
      <version>2.3.6</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <testSourceDirectory>src</testSourceDirectory>
  </build>
</project>
