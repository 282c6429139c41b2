<?xml version="1.0" encoding="UTF-8"?>
<!-- The jars that Workload.java needs. See ../run. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>settle</groupId>
  <artifactId>cluster</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <dependencies>
    <dependency>
      <groupId>org.apache.rocketmq</groupId>
      <artifactId>rocketmq-client</artifactId>
      <version>5.5.1</version>
    </dependency>
  </dependencies>
</project>
