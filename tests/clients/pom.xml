<?xml version="1.0" encoding="UTF-8"?>
<!-- What the Java and Spring suites share: the fixtures in harness/, JUnit and Checkstyle. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>settle</groupId>
  <artifactId>clients</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.release>17</maven.compiler.release>
    <!-- Server data and logs, client logs and broadcast offsets. -->
    <scratch>${env.SCRATCH}</scratch>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <version>5.10.2</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <version>3.25.3</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>build-helper-maven-plugin</artifactId>
        <version>3.5.0</version>
        <executions>
          <execution>
            <id>harness</id>
            <goals>
              <goal>add-test-source</goal>
            </goals>
            <configuration>
              <sources>
                <source>../harness</source>
              </sources>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.13.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <version>3.2.5</version>
        <configuration>
          <failIfNoTests>true</failIfNoTests>
          <!-- The clients write their logs and offset files under user.home. Before 5.0 an orderly
               consumer leaves a new queue unread until it next renews its locks. -->
          <argLine>
            -Xmx512m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Dfile.encoding=UTF-8
            --add-opens=java.base/java.nio=ALL-UNNAMED "-Duser.home=${scratch}"
            -Drocketmq.client.rebalance.lockInterval=1000
          </argLine>
          <properties>
            <!-- Tests mostly wait, so many more run at once than there are cores. A class
                 that waits long starts first, by @Order. -->
            <configurationParameters>
              junit.jupiter.execution.parallel.enabled = true
              junit.jupiter.execution.parallel.mode.default = concurrent
              junit.jupiter.execution.parallel.config.strategy = fixed
              junit.jupiter.execution.parallel.config.fixed.parallelism = 12
              junit.jupiter.execution.parallel.config.fixed.max-pool-size = 24
              junit.jupiter.testclass.order.default = org.junit.jupiter.api.ClassOrderer$OrderAnnotation
              junit.jupiter.execution.timeout.default = 3m
            </configurationParameters>
          </properties>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-checkstyle-plugin</artifactId>
        <version>3.3.1</version>
        <inherited>false</inherited>
        <configuration>
          <configLocation>checkstyle.xml</configLocation>
          <sourceDirectories>
            <directory>../../bench/java</directory>
            <directory>../process/migration</directory>
            <directory>admin/src</directory>
            <directory>grpc-java/src</directory>
            <directory>harness</directory>
            <directory>java/src</directory>
            <directory>spring/src</directory>
            <directory>../cluster/java</directory>
            <directory>../library</directory>
            <directory>../../examples</directory>
            <directory>../../spring/src</directory>
          </sourceDirectories>
        </configuration>
        <dependencies>
          <dependency>
            <groupId>com.puppycrawl.tools</groupId>
            <artifactId>checkstyle</artifactId>
            <version>10.17.0</version>
          </dependency>
        </dependencies>
      </plugin>
    </plugins>
  </build>
</project>
