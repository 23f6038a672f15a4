import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.evencast.api.Delivery;
import org.evencast.api.Listener;
import org.evencast.api.Loss;
import org.evencast.api.Receiver;
import org.evencast.api.Sender;
import org.evencast.api.Settings;

/** Sends a bulletin to itself over the loopback interface. Its argument is a directory to use. */
public final class Example {
  public static void main(String[] args) throws Exception {
    URI channel = URI.create("evencast://239.255.77.9:4709/news?interface=lo&rate=50Mb/s");
    Settings settings = Settings.fromUri(channel, Path.of(args[0]));

    CompletableFuture<Path> arrived = new CompletableFuture<>();
    Listener listener =
        new Listener() {
          @Override
          public void delivered(Delivery file) {
            arrived.complete(file.path());
          }

          @Override
          public void lost(Loss loss) {
            System.err.println("Lost " + loss.name().orElse("some files") + ": " + loss.cause());
          }
        };

    try (Receiver receiver = Receiver.start(settings, listener);
        Sender sender = Sender.start(settings)) {
      sender.inbox("news").queue("today/bulletin.txt", "Calm seas".getBytes(UTF_8));
      System.out.println("Received: " + Files.readString(arrived.get(30, TimeUnit.SECONDS)));
    }
  }
}
