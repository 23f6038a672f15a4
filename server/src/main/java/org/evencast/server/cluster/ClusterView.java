package org.evencast.server.cluster;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.evencast.server.queue.QueueState.Amount;

/**
 * A cluster at one moment.
 *
 * @param nodes by name
 * @param differences for each other node whose settings differ, a sentence that says how
 * @param queues by channel; one that holds nothing is left out
 */
public record ClusterView(List<Node> nodes, List<String> differences, Map<String, Queue> queues) {
  /** Before the database has answered. */
  public static final ClusterView UNKNOWN = new ClusterView(List.of(), List.of(), Map.of());

  public static final String SENDING = "sending";
  public static final String STANDBY = "standby";
  public static final String ABSENT = "absent";

  /**
   * One node.
   *
   * @param role {@link #SENDING}, {@link #STANDBY} or {@link #ABSENT}
   * @param trouble why it could not send well; empty if it could
   */
  public record Node(String name, String role, double lastSeenSeconds, String trouble) {}

  /** What a channel has not finished sending, and what it retains. */
  public record Queue(Amount queued, Amount sent) {
    static final Queue EMPTY = new Queue(new Amount(0, 0, 0), new Amount(0, 0, 0));
  }

  public Queue queue(String channel) {
    return queues.getOrDefault(channel, Queue.EMPTY);
  }

  public Optional<String> sender() {
    return nodes.stream().filter(node -> node.role.equals(SENDING)).map(Node::name).findFirst();
  }

  /** The nodes that could take over. */
  public List<String> fitStandbys() {
    return nodes.stream()
        .filter(node -> node.role.equals(STANDBY) && node.trouble.isEmpty())
        .map(Node::name)
        .toList();
  }

  /** What deserves a look. */
  public List<String> warnings() {

    boolean exposed = sender().isPresent() && fitStandbys().isEmpty();
    return Stream.concat(
            differences.stream(),
            exposed ? Stream.of("no other node could take over") : Stream.empty())
        .toList();
  }

  /** As in "a sending, b standby". */
  public String roles() {
    return nodes.isEmpty()
        ? "none has run"
        : nodes.stream().map(node -> node.name + " " + node.role).collect(Collectors.joining(", "));
  }
}
