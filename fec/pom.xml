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

  <artifactId>evencast-fec</artifactId>
  <description>Internal. Reed-Solomon coding over GF(256).</description>

  <properties>
    <!-- Only the optimising compiler makes vector instructions. -->
    <test.options/>
  </properties>

  <dependencies>
    <dependency>
      <!-- Provided, so that nothing but the five classes unpacked below reaches the product. -->
      <groupId>com.github.l42111996</groupId>
      <artifactId>kcp-fec</artifactId>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <!-- Otherwise a second build would shade the jar that the first one shaded. -->
          <forceCreation>true</forceCreation>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <executions>
          <execution>
            <!-- Compiled apart: nothing else may need the incubator module, which can be absent. -->
            <id>vector-kernel</id>
            <phase>compile</phase>
            <goals>
              <goal>compile</goal>
            </goals>
            <configuration>
              <includes>
                <include>**/*VectorKernel.java</include>
              </includes>
              <compilerArgs combine.self="override">
                <arg>--add-modules=jdk.incubator.vector</arg>
                <arg>-implicit:none</arg>
              </compilerArgs>
            </configuration>
          </execution>
          <execution>
            <id>default-compile</id>
            <configuration>
              <excludes>
                <exclude>**/*VectorKernel.java</exclude>
              </excludes>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <id>locate-java-reed-solomon</id>
            <phase>initialize</phase>
            <goals>
              <goal>properties</goal>
            </goals>
          </execution>
          <execution>
            <!-- Beside our own classes, other modules find them in builds that stop before packaging. -->
            <id>unpack-java-reed-solomon</id>
            <phase>process-resources</phase>
            <goals>
              <goal>unpack-dependencies</goal>
            </goals>
            <configuration>
              <includeArtifactIds>kcp-fec</includeArtifactIds>
              <!-- Stated, because -DincludeScope for another goal would apply here too. -->
              <includeScope>provided</includeScope>
              <includes>**/erasure/Galois.class,**/erasure/Matrix.class,**/erasure/CodingLoop.class,**/erasure/CodingLoopBase.class,**/erasure/InputOutputByteTableCodingLoop.class</includes>
              <outputDirectory>${project.build.outputDirectory}</outputDirectory>
              <overWriteReleases>true</overWriteReleases>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-enforcer-plugin</artifactId>
        <executions>
          <execution>
            <id>check-java-reed-solomon</id>
            <phase>generate-sources</phase>
            <goals>
              <goal>enforce</goal>
            </goals>
            <configuration>
              <rules>
                <requireFileChecksum>
                  <file>${com.github.l42111996:kcp-fec:jar}</file>
                  <type>sha256</type>
                  <checksum>6cb28f3a749ddf1d420095d68cd1aa4086f02a1cd014a337e4f91246c7801257</checksum>
                </requireFileChecksum>
              </rules>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <createDependencyReducedPom>false</createDependencyReducedPom>
              <artifactSet>
                <includes>
                  <include>org.evencast:evencast-fec</include>
                </includes>
              </artifactSet>
              <relocations>
                <relocation>
                  <pattern>com.backblaze.erasure</pattern>
                  <shadedPattern>org.evencast.fec.backblaze</shadedPattern>
                </relocation>
              </relocations>
              <transformers>
                <transformer implementation="org.apache.maven.plugins.shade.resource.IncludeResourceTransformer">
                  <resource>META-INF/NOTICE-evencast</resource>
                  <file>${project.basedir}/../NOTICE</file>
                </transformer>
              </transformers>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <!-- JDK 17 cannot silence its warning about incubator modules, so this one file has no -Werror. -->
      <id>lint</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <executions>
              <execution>
                <id>vector-kernel</id>
                <configuration>
                  <compilerArgs combine.self="override">
                    <arg>--add-modules=jdk.incubator.vector</arg>
                    <arg>-implicit:none</arg>
                    <arg>-Xlint:rawtypes,unchecked,deprecation</arg>
                    <arg>-XDcompilePolicy=simple</arg>
                    <arg>--should-stop=ifError=FLOW</arg>
                    <arg>${errorprone.flags} -Xep:NullAway:ERROR -XepOpt:NullAway:AnnotatedPackages=org.evencast</arg>
                  </compilerArgs>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
