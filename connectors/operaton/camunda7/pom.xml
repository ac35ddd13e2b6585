<?xml version="1.0" encoding="UTF-8"?>
<!-- The plugin and its tests, with Operaton's packages and names changed to those of Camunda 7. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.github.backstitch-bpm</groupId>
    <artifactId>backstitch-engines</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>backstitch-camunda7</artifactId>

  <properties>
    <relocated>${project.build.directory}/relocated</relocated>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.camunda.bpm</groupId>
      <artifactId>camunda-engine</artifactId>
      <version>${camunda.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.camunda.bpm.springboot</groupId>
      <artifactId>camunda-bpm-spring-boot-starter</artifactId>
      <version>${camunda.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.camunda.bpm</groupId>
      <artifactId>camunda-engine-plugin-spin</artifactId>
      <version>${camunda.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.camunda.spin</groupId>
      <artifactId>camunda-spin-dataformat-json-jackson</artifactId>
      <version>${camunda.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <sourceDirectory>${relocated}/main/java</sourceDirectory>
    <testSourceDirectory>${relocated}/test/java</testSourceDirectory>
    <resources>
      <resource>
        <directory>${relocated}/main/resources</directory>
      </resource>
    </resources>
    <testResources>
      <testResource>
        <directory>${relocated}/test/resources</directory>
      </testResource>
    </testResources>
    <plugins>
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <version>3.1.0</version>
        <executions>
          <execution>
            <phase>generate-sources</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <delete dir="${relocated}"/>
                <copy todir="${relocated}" encoding="UTF-8" preservelastmodified="true">
                  <fileset dir="${project.basedir}/../plugin/src"/>
                  <fileset dir="${project.basedir}/src"/>
                  <filterchain>
                    <replacestring from="operaton" to="camunda"/>
                    <replacestring from="Operaton" to="Camunda"/>
                  </filterchain>
                </copy>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
