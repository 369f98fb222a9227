<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.couchflow</groupId>
    <artifactId>couchflow</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>couchflow-couchdb-sink-connector</artifactId>
  <name>Couchflow CouchDB sink</name>
  <description>Inserts, updates and deletes documents in CouchDB and Cloudant.</description>

  <properties>
    <plugin.type>sink</plugin.type>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.couchflow</groupId>
      <artifactId>couchflow-couchdb-connection</artifactId>
    </dependency>
    <dependency>
      <groupId>io.couchflow</groupId>
      <artifactId>couchflow-sink</artifactId>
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
      <artifactId>couchflow-testkit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-nop</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
