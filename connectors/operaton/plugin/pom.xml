<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.github.backstitch-bpm</groupId>
    <artifactId>backstitch-engines</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>backstitch-operaton</artifactId>

  <dependencies>
    <dependency>
      <groupId>org.operaton.bpm</groupId>
      <artifactId>operaton-engine</artifactId>
      <version>${operaton.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.operaton.bpm.springboot</groupId>
      <artifactId>operaton-bpm-spring-boot-starter</artifactId>
      <version>${operaton.version}</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>
</project>
