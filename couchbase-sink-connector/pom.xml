<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.couchflow</groupId>
    <artifactId>couchflow</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>couchflow-couchbase-sink-connector</artifactId>
  <name>Couchflow Couchbase sink</name>
  <description>Writes records to Couchbase, in order, with their flags and expiry.</description>

  <properties>
    <plugin.type>sink</plugin.type>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.couchflow</groupId>
      <artifactId>couchflow-couchbase-connection</artifactId>
    </dependency>
    <dependency>
      <groupId>io.couchflow</groupId>
      <artifactId>couchflow-sink</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.avro</groupId>
      <artifactId>avro</artifactId>
      <version>1.12.2</version>
      <!-- The worker has it. -->
      <exclusions>
        <exclusion>
          <groupId>org.slf4j</groupId>
          <artifactId>slf4j-api</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>connect-api</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>io.couchflow</groupId>
      <artifactId>couchflow-couchbase-testkit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-nop</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
