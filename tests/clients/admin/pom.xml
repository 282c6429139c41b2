<?xml version="1.0" encoding="UTF-8"?>
<!-- The stock mqadmin. -Dclient=VERSION picks the release, and the sources that it can compile. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>settle</groupId>
    <artifactId>clients</artifactId>
    <version>0</version>
  </parent>
  <artifactId>admin</artifactId>

  <properties>
    <client>5.5.1</client>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.apache.rocketmq</groupId>
      <artifactId>rocketmq-tools</artifactId>
      <version>${client}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <directory>target/${client}</directory>
    <testSourceDirectory>src/all</testSourceDirectory>
    <testResources>
      <testResource>
        <directory>resources</directory>
      </testResource>
    </testResources>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>build-helper-maven-plugin</artifactId>
        <executions>
          <execution>
            <id>release</id>
            <goals>
              <goal>add-test-source</goal>
            </goals>
            <configuration>
              <sources>
                <source>src/only-${client}</source>
              </sources>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
