<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.couchflow</groupId>
    <artifactId>couchflow</artifactId>
    <version>0.2.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>couchflow-fuzz</artifactId>
  <description>Fuzzes the parsers. Jazzer instruments a whole JVM, so these tests have one of their own.</description>

  <dependencies>
    <dependency>
      <groupId>io.couchflow</groupId>
      <artifactId>couchflow-couchdb-source-connector</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.couchflow</groupId>
      <artifactId>couchflow-couchbase-source-connector</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.couchflow</groupId>
      <artifactId>couchflow-couchbase-sink-connector</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.couchflow</groupId>
      <artifactId>couchflow-couchdb-sink-connector</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.couchflow</groupId>
      <artifactId>couchflow-cli</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>connect-api</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.code-intelligence</groupId>
      <artifactId>jazzer-junit</artifactId>
      <version>0.30.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-nop</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- Jazzer fuzzes one test in a JVM. A small heap turns an outsized allocation into a finding. -->
          <reuseForks>${fuzz.reuseForks}</reuseForks>
          <argLine>-Xmx512m</argLine>
          <systemPropertyVariables>
            <jazzer.instrument>io.couchflow.**,com.fasterxml.jackson.core.json.**</jazzer.instrument>
            <!-- They look for injections, which a parser cannot have, and rewrite every class that is loaded. -->
            <jazzer.custom_hook_includes>io.couchflow.**</jazzer.custom_hook_includes>
            <!-- SelectorFuzzTest compiles its input with Java's own Pattern, to compare. -->
            <jazzer.disabled_hooks>com.code_intelligence.jazzer.sanitizers.RegexInjection</jazzer.disabled_hooks>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <properties>
    <fuzz.reuseForks>true</fuzz.reuseForks>
  </properties>

  <profiles>
    <profile>
      <id>fuzzing</id>
      <activation>
        <property>
          <name>env.JAZZER_FUZZ</name>
        </property>
      </activation>
      <properties>
        <fuzz.reuseForks>false</fuzz.reuseForks>
      </properties>
    </profile>
  </profiles>
</project>
