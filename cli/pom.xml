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

  <artifactId>evencast-cli</artifactId>
  <description>The evencast command.</description>

  <properties>
    <!-- The tests share one JVM, which loads and compiles the daemons once: see junit-platform.properties. -->
    <forkCount>1</forkCount>
    <test.heap>2g</test.heap>
    <test.options>-XX:+UnlockDiagnosticVMOptions -XX:-DisplayVMOutput -XX:CompilerDirectivesFile=src/test/jit.json</test.options>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.evencast</groupId>
      <artifactId>evencast-api</artifactId>
    </dependency>
    <dependency>
      <groupId>org.evencast</groupId>
      <artifactId>evencast-server</artifactId>
    </dependency>
    <dependency>
      <groupId>org.evencast</groupId>
      <artifactId>evencast-client</artifactId>
    </dependency>
    <dependency>
      <groupId>org.evencast</groupId>
      <artifactId>evencast-adapters</artifactId>
    </dependency>
    <dependency>
      <groupId>org.evencast</groupId>
      <artifactId>evencast-relay</artifactId>
    </dependency>
    <dependency>
      <groupId>org.evencast</groupId>
      <artifactId>evencast-probe</artifactId>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
    </dependency>
    <dependency>
      <groupId>ch.qos.logback</groupId>
      <artifactId>logback-classic</artifactId>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <outputFile>${project.build.directory}/evencast.jar</outputFile>
              <createDependencyReducedPom>false</createDependencyReducedPom>
              <filters>
                <filter>
                  <artifact>*:*</artifact>
                  <excludes>
                    <exclude>**/module-info.class</exclude>
                    <exclude>META-INF/MANIFEST.MF</exclude>
                    <exclude>META-INF/INDEX.LIST</exclude>
                    <exclude>META-INF/native-image/**</exclude>
                    <!-- These would overwrite each other. META-INF/licenses holds each one's text. -->
                    <exclude>META-INF/LICENSE*</exclude>
                    <exclude>META-INF/NOTICE*</exclude>
                    <exclude>META-INF/DEPENDENCIES</exclude>
                    <exclude>META-INF/licenses/com.ongres.*/**</exclude>
                    <exclude>META-INF/versions/*/OSGI-INF/**</exclude>
                  </excludes>
                </filter>
                <filter>
                  <artifact>software.amazon.awssdk:*</artifact>
                  <excludes>
                    <exclude>META-INF/*-LICENSE</exclude>
                    <exclude>VersionInfo.java</exclude>
                  </excludes>
                </filter>
              </filters>
              <transformers>
                <transformer implementation="org.apache.maven.plugins.shade.resource.IncludeResourceTransformer">
                  <resource>META-INF/LICENSE</resource>
                  <file>${project.basedir}/../LICENSE</file>
                </transformer>
                <transformer implementation="org.apache.maven.plugins.shade.resource.IncludeResourceTransformer">
                  <resource>META-INF/NOTICE</resource>
                  <file>${project.basedir}/../NOTICE</file>
                </transformer>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ServicesResourceTransformer"/>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ManifestResourceTransformer">
                  <mainClass>org.evencast.cli.command.Main</mainClass>
                  <manifestEntries>
                    <Implementation-Version>${project.version}</Implementation-Version>
                    <Enable-Native-Access>ALL-UNNAMED</Enable-Native-Access>
                    <Add-Exports>java.base/jdk.internal.module</Add-Exports>
                    <Multi-Release>true</Multi-Release>
                  </manifestEntries>
                </transformer>
              </transformers>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
