package org.evencast.bench.cluster;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.evencast.cli.demo.LocalMinio;

/** Points the AWS SDK in this JVM at a test's settings, which it then prefers to the user's. */
public final class AwsProperties {
  private AwsProperties() {}

  public static void set(Path directory, String secretKey, String profile) throws IOException {
    Path config = Files.writeString(directory.resolve("config"), "[default]\n" + profile + "\n");
    System.setProperty("aws.configFile", config.toString());
    System.setProperty("aws.sharedCredentialsFile", directory.resolve("absent").toString());
    System.setProperty("aws.accessKeyId", LocalMinio.ACCESS_KEY);
    System.setProperty("aws.secretAccessKey", secretKey);
  }

  public static void clear() {
    List.of("configFile", "sharedCredentialsFile", "accessKeyId", "secretAccessKey")
        .forEach(name -> System.clearProperty("aws." + name));
  }
}
