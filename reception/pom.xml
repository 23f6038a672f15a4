<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.evencast</groupId>
    <artifactId>evencast-parent</artifactId>
    <version>2.0.0</version>
  </parent>

  <artifactId>evencast-reception</artifactId>
  <description>Internal. The ways of receiving: native multicast and AMT tunnels.</description>

  <dependencies>
    <dependency>
      <groupId>org.evencast</groupId>
      <artifactId>evencast-common</artifactId>
    </dependency>
  </dependencies>
</project>
