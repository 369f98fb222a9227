<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.couchflow</groupId>
    <artifactId>couchflow</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>couchflow-couchdb-source-connector</artifactId>
  <name>Couchflow CouchDB source</name>
  <description>Follows the changes of CouchDB and Cloudant databases.</description>

  <properties>
    <plugin.type>source</plugin.type>
    <test.forks>2</test.forks>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.couchflow</groupId>
      <artifactId>couchflow-feed</artifactId>
    </dependency>
    <dependency>
      <groupId>io.couchflow</groupId>
      <artifactId>couchflow-couchdb-connection</artifactId>
    </dependency>
    <dependency>
      <groupId>com.ibm.icu</groupId>
      <artifactId>icu4j</artifactId>
      <version>79.1</version>
    </dependency>
    <dependency>
      <groupId>org.jruby.joni</groupId>
      <artifactId>joni</artifactId>
      <version>2.2.10</version>
    </dependency>
    <dependency>
      <groupId>io.couchflow</groupId>
      <artifactId>couchflow-javascript</artifactId>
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
      <groupId>com.squareup.okhttp3</groupId>
      <artifactId>okhttp-tls</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-nop</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
