<?xml version="1.0" encoding="UTF-8"?>
<!-- The stock Java client. -Dclient=VERSION picks the release, and the sources that it can compile. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>settle</groupId>
    <artifactId>clients</artifactId>
    <version>0</version>
  </parent>
  <artifactId>java</artifactId>

  <properties>
    <client>5.5.1</client>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.apache.rocketmq</groupId>
      <artifactId>rocketmq-client</artifactId>
      <version>${client}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <directory>target/${client}</directory>
    <testSourceDirectory>src/all</testSourceDirectory>
  </build>

  <profiles>
    <profile>
      <id>since-4.9</id>
      <activation>
        <property>
          <name>client</name>
          <value>!4.5.2</value>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>build-helper-maven-plugin</artifactId>
            <executions>
              <execution>
                <id>since-4.9</id>
                <goals>
                  <goal>add-test-source</goal>
                </goals>
                <configuration>
                  <sources>
                    <source>src/since-4.9</source>
                    <source>src/only-${client}</source>
                  </sources>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
