package org.evencast.bench.cluster;

import static org.evencast.bench.lab.LabException.attempt;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.evencast.bench.lab.LabException;
import org.evencast.cli.demo.Berth;

/** Makes certificates that are their own authority. */
public final class SelfSigned {
  private SelfSigned() {}

  public static Berth.Tls forAddresses(Path directory, String... addresses) {
    Berth.Tls tls = new Berth.Tls(directory.resolve("server.crt"), directory.resolve("server.key"));
    String names = Stream.of(addresses).map(one -> "IP:" + one).collect(Collectors.joining(","));
    List<String> command = new ArrayList<>(List.of("openssl", "req", "-x509", "-nodes"));
    command.addAll(List.of("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-days", "2"));
    command.addAll(List.of("-subj", "/CN=lab", "-addext", "subjectAltName=" + names));
    command.addAll(List.of("-keyout", tls.key().toString(), "-out", tls.certificate().toString()));
    Process openssl = attempt(new ProcessBuilder(command).redirectErrorStream(true)::start);
    String output = openssl.inputReader().lines().collect(Collectors.joining("\n"));
    if (attempt(openssl::waitFor) != 0) {
      throw new LabException("cannot make a certificate: " + output);
    }
    return tls;
  }
}
