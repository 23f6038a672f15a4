package org.evencast.server.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.Map;
import org.evencast.common.bucket.BucketAddress;
import org.evencast.common.config.ConfigException;
import org.evencast.common.config.ConfigFile;
import org.evencast.common.db.DatabaseUrl;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClusterConfigTest {
  private static final String STORE = "store = 's3://products/evencast/'\n";

  @Test
  void readsAUrlAsPostgresWritesItAndNeverShowsItsPassword() {
    ServerConfig config =
        read(
            STORE
                + "database = 'postgres://me:s3cret%2F+@x@db1:5432, [::1]/ev%20c?sslmode=verify-full&sslrootcert=ca.pem'");
    DatabaseUrl url = config.cluster().database();
    assertThat(url.hosts()).isEqualTo("db1:5432,[::1]");
    assertThat(url.database()).isEqualTo("ev c");
    assertThat(url.options())
        .isEqualTo(
            Map.of(
                "user",
                "me",
                "password",
                "s3cret/+@x",
                "sslmode",
                "verify-full",
                "sslrootcert",
                "/etc/evencast/ca.pem"));
    assertThat(config.cluster().store())
        .isEqualTo(new BucketAddress("products", "evencast/", null));
    assertThat(config + " " + Forecast.report(config)).contains("me@db1").doesNotContain("s3cret");
  }

  @Test
  void aPasswordAfterTheQuestionMarkIsNeverTakenForAHost() {
    DatabaseUrl url =
        read(STORE + "database = 'postgresql://db:5432/evencast?password=s3@cr/et'")
            .cluster()
            .database();

    assertThat(url)
        .isEqualTo(new DatabaseUrl("db:5432", "evencast", Map.of("password", "s3@cr/et")));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "database = postgresql://me:s3cret@db/evencast",
        "database = 'postgresql://me:s3cret@db'",
        "database = 'postgresql://me:s3cret/evencast'",
        "database = 'postgresql://me:s3cret%@db/evencast'",
        "database = 'postgresql://db/evencast?pasword=s3cret'",
        "database = 'host=db password=s3cret'",
        "database = 'postgresql://db1:5432,db2:65536/evencast'",
        "database = 'postgresql://db/evencast'\nendpoint = 'http://minio:65536'",
        "database = \"postgresql://me:s3cret@db/evencast",
        "database = 'postgresql://db/evencast'\nendpoint = 'http://key:s3cret@minio:9000'"
      })
  void aMistakeIsNamedWithoutItsSecret(String lines) {
    assertThatThrownBy(() -> read(STORE + lines))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining("server.toml:")
        .hasMessageNotContaining("s3cret");
  }

  @Test
  void aClusterNeedsItsName() {
    assertThatThrownBy(() -> read("", STORE + "database = 'postgresql://db/evencast'"))
        .hasMessageContaining("the same name");
  }

  private static ServerConfig read(String cluster) {
    return read("name = 'centre'", cluster);
  }

  private static ServerConfig read(String name, String cluster) {
    String text =
        name
            + """

            interface = 'lo'
            rate = '1 Mb/s'
            [[channel]]
            name = 'data'
            address = '239.255.1.1:4701'
            inbox = 'in'
            [cluster]
            """
            + cluster;
    return ServerConfig.read(ConfigFile.parse(text, Path.of("/etc/evencast/server.toml")));
  }
}
