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
  <artifactId>couchflow-copy</artifactId>
  <description>The engine that copies without a broker, its targets, and the Java API.</description>

  <dependencies>
    <dependency>
      <groupId>io.couchflow</groupId>
      <artifactId>couchflow-feed</artifactId>
    </dependency>
    <dependency>
      <groupId>io.couchflow</groupId>
      <artifactId>couchflow-sql</artifactId>
    </dependency>
    <dependency>
      <groupId>io.couchflow</groupId>
      <artifactId>couchflow-script-smt</artifactId>
      <exclusions>
        <exclusion>
          <groupId>io.couchflow</groupId>
          <artifactId>couchflow-javascript</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-clients</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
    </dependency>
    <!-- The engine finds its sources by ServiceLoader, and is compiled without them. -->
    <dependency>
      <groupId>io.couchflow</groupId>
      <artifactId>couchflow-couchdb-source-connector</artifactId>
      <scope>runtime</scope>
      <exclusions>
        <exclusion>
          <groupId>io.couchflow</groupId>
          <artifactId>couchflow-javascript</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.couchflow</groupId>
      <artifactId>couchflow-couchbase-source-connector</artifactId>
      <scope>runtime</scope>
      <!-- Only the REST feed is used, which needs no Couchbase SDK. -->
      <exclusions>
        <exclusion>
          <groupId>io.couchflow</groupId>
          <artifactId>couchflow-couchbase-connection</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <!-- A program adds those that it needs. -->
    <dependency>
      <groupId>io.couchflow</groupId>
      <artifactId>couchflow-javascript</artifactId>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>org.xerial</groupId>
      <artifactId>sqlite-jdbc</artifactId>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>org.mariadb.jdbc</groupId>
      <artifactId>mariadb-java-client</artifactId>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>org.postgresql</groupId>
      <artifactId>postgresql</artifactId>
      <optional>true</optional>
      <exclusions>
        <exclusion>
          <groupId>org.checkerframework</groupId>
          <artifactId>checker-qual</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.couchflow</groupId>
      <artifactId>couchflow-testkit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-nop</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <!-- Not in src/main/resources, where META-INF/services would have this module packed as a Connect plugin. -->
      <resource>
        <directory>src/main/services</directory>
        <targetPath>META-INF/services</targetPath>
      </resource>
    </resources>
  </build>
</project>
