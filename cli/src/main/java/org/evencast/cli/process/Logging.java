package org.evencast.cli.process;

import ch.qos.logback.classic.AsyncAppender;
import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.Configurator;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.AppenderBase;
import ch.qos.logback.core.spi.ContextAwareBase;
import io.netty.util.concurrent.FastThreadLocalThread;
import java.nio.charset.StandardCharsets;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Logs one line for each event to standard error, at the level in {@code EVENCAST_LOG}. Logback
 * finds this class as a service, and so parses no XML at start-up.
 */
public final class Logging extends ContextAwareBase implements Configurator {
  private static final int QUEUE_EVENTS = 16_384;
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSS'Z'").withZone(ZoneOffset.UTC);
  private static final AtomicLong DROPPED = new AtomicLong();
  private static volatile @Nullable AsyncAppender queue;

  @Override
  public ExecutionStatus configure(LoggerContext context) {
    Stderr stderr = new Stderr();
    stderr.setContext(context);
    stderr.start();
    AsyncAppender async = new Queue();
    async.setContext(context);
    async.setQueueSize(QUEUE_EVENTS);
    async.setDiscardingThreshold(0);
    async.addAppender(stderr);
    async.start();
    queue = async;
    Logger root = context.getLogger(Logger.ROOT_LOGGER_NAME);
    root.setLevel(Level.WARN);
    root.addAppender(async);
    // It warns that a host has no MAC address, which nothing here needs.
    context.getLogger("io.netty.util.internal.MacAddressUtil").setLevel(Level.ERROR);
    // These can print headers and the contents of credential files. S3Bucket reports what fails.
    context.getLogger("software.amazon.awssdk").setLevel(Level.OFF);
    context.getLogger("org.apache.hc").setLevel(Level.OFF);
    // MqttBroker reports what fails, without the text that a broker may have sent.
    context.getLogger("com.hivemq").setLevel(Level.OFF);
    context
        .getLogger("org.evencast")
        .setLevel(Level.toLevel(System.getenv("EVENCAST_LOG"), Level.INFO));
    return ExecutionStatus.DO_NOT_INVOKE_NEXT_IF_ANY;
  }

  /** For a command that draws on the terminal. {@code EVENCAST_LOG} still has the last word. */
  public static void errorsOnly() {
    if (LoggerFactory.getLogger("org.evencast") instanceof Logger ours) {
      ours.setLevel(Level.toLevel(System.getenv("EVENCAST_LOG"), Level.ERROR));
    }
  }

  /** Writes out what is queued, for a second at most, and ends the log. */
  static void stop() {
    AsyncAppender async = queue;
    if (async != null) {
      async.stop();
    }
  }

  /** Spells out what would break a line or steer a terminal: names come from the network. */
  public static String escape(String text) {
    StringBuilder safe = new StringBuilder();
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c == '\n') {
        safe.append("\\n");
      } else if (Character.isISOControl(c) || (c >= 0x2028 && c <= 0x202e)) {
        safe.append("\\u%04x".formatted((int) c));
      } else {
        safe.append(c);
      }
    }
    return safe.toString();
  }

  /**
   * When standard error stalls, other threads wait and lose nothing; Netty's threads never wait.
   */
  private static final class Queue extends AsyncAppender {
    /** A margin for what other threads add between the check for room and the put. */
    private static final int RESERVE = 256;

    @Override
    protected void append(ILoggingEvent event) {
      if (Thread.currentThread() instanceof FastThreadLocalThread
          && getRemainingCapacity() < RESERVE) {
        DROPPED.incrementAndGet();
      } else {
        super.append(event);
      }
    }
  }

  private static final class Stderr extends AppenderBase<ILoggingEvent> {
    @Override
    protected void append(ILoggingEvent event) {
      long dropped = DROPPED.getAndSet(0);
      if (dropped > 0) {
        write(
            event, Level.WARN, dropped + " log lines were dropped because standard error stalled");
      }
      String message = event.getFormattedMessage();
      if (event.getThrowableProxy() != null) {
        message +=
            ": "
                + ThrowableProxyUtil.asString(event.getThrowableProxy())
                    .strip()
                    .replaceAll("\\R\\s*", " | ");
      }
      write(event, event.getLevel(), message);
    }

    private static void write(ILoggingEvent event, Level level, String message) {
      String line =
          "%s %-5s %s\n".formatted(TIME.format(event.getInstant()), level, escape(message));
      Progress.above(
          () -> {
            System.err.writeBytes(line.getBytes(StandardCharsets.UTF_8));
            System.err.flush();
          });
    }
  }
}
