package org.evencast.adapters.s3;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.Optional;
import javax.net.ssl.TrustManager;
import org.evencast.adapters.tls.CaBundle;
import org.evencast.common.bucket.BucketException;
import software.amazon.awssdk.core.SdkSystemSetting;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.profiles.ProfileFileSystemSetting;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.regions.providers.InstanceProfileRegionProvider;

/** Finds the region and the trusted certificates where the AWS command line does. */
final class AwsSettings {
  private final ProfileFile profiles;

  AwsSettings() throws BucketException {
    try {
      profiles = ProfileFile.defaultProfileFile();
    } catch (RuntimeException e) {
      // The cause may quote a line of the file.
      throw new BucketException("cannot read ~/.aws/config or ~/.aws/credentials", null);
    }
  }

  /** Only a client of Amazon's own store asks the machine's metadata service. */
  Region region(boolean amazon) throws BucketException {
    Optional<String> named =
        SdkSystemSetting.AWS_REGION
            .getStringValue()
            .filter(name -> !name.isBlank())
            .or(() -> setting("AWS_DEFAULT_REGION", "region"));
    if (named.isPresent() || !amazon) {
      return named.map(Region::of).orElse(Region.US_EAST_1);
    }
    try {
      return new InstanceProfileRegionProvider().getRegion();
    } catch (SdkException e) {
      throw new BucketException("no region: set AWS_REGION, or name an endpoint", null);
    }
  }

  /** Empty if no bundle is named, so that the JVM's own trust store holds. */
  Optional<TrustManager[]> trust() throws BucketException {
    Optional<String> bundle = setting("AWS_CA_BUNDLE", "ca_bundle");
    if (bundle.isEmpty()) {
      return Optional.empty();
    }
    try {
      return Optional.of(CaBundle.read(Path.of(bundle.get())).getTrustManagers());
    } catch (IOException | GeneralSecurityException e) {
      throw new BucketException("cannot read certificates from the CA bundle " + bundle.get(), e);
    }
  }

  private Optional<String> setting(String variable, String property) {
    return Optional.ofNullable(System.getenv(variable))
        .filter(value -> !value.isBlank())
        .or(
            () ->
                profiles
                    .profile(ProfileFileSystemSetting.AWS_PROFILE.getStringValueOrThrow())
                    .flatMap(profile -> profile.property(property)))
        .filter(value -> !value.isBlank());
  }
}
