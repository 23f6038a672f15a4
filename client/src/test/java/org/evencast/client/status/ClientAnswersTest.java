package org.evencast.client.status;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.evencast.client.status.ClientAnswers.Minute;
import org.evencast.common.status.Overview.Answer;
import org.junit.jupiter.api.Test;

class ClientAnswersTest {
  private static final Minute CLEAN = new Minute(1000, 0, 0, 0);

  @Test
  void tellsTheNetworksLossFromTheHosts() {
    assertThat(fault(List.of(), CLEAN)).isEqualTo("None");
    assertThat(fault(List.of(), new Minute(30, 1, 0, 0))).isEqualTo("None");
    assertThat(fault(List.of(), new Minute(900, 100, 0, 0))).isEqualTo("The network");
    assertThat(fault(List.of(), new Minute(900, 100, 3, 0))).isEqualTo("This host");
    assertThat(fault(List.of("state disk: full"), CLEAN)).isEqualTo("State disk");
    assertThat(fault(List.of("forward of c to s3://a/b: down"), CLEAN)).isEqualTo("Forward of c");
    assertThat(fault(List.of("c: " + ClientAnswers.SILENCE), CLEAN))
        .isEqualTo("The server or the network");
  }

  @Test
  void doesNotClaimThatNothingIsLostWhileAChannelIsSilent() {
    assertThat(ClientAnswers.missing(channel("silent"), List.of(), 0, 0, 5, 0).headline())
        .isEqualTo("Unknown");
    assertThat(ClientAnswers.missing(channel("idle"), List.of(), 0, 0, 5, 0).headline())
        .isEqualTo("Nothing lost");
  }

  @Test
  void takesAnOverdueProductForASymptomAndNotForTheCause() {
    String overdue = "files of channel c: no file for over 3 s, though one is expected every 2 s";

    assertThat(ClientAnswers.flow(channel("idle"), 0, List.of(overdue)))
        .isEqualTo(
            Answer.bad("1 product overdue", "Waiting for files of channel c. Receiving 0 b/s."));
    assertThat(ClientAnswers.flow(channel("paused"), 0, List.of(overdue)).headline())
        .isEqualTo("Paused");
    assertThat(fault(List.of(overdue), CLEAN)).isEqualTo("Probably at the data centre");
    assertThat(fault(List.of(overdue), new Minute(900, 100, 0, 0))).isEqualTo("The network");
    assertThat(fault(List.of(overdue, "c: " + ClientAnswers.SILENCE), CLEAN))
        .isEqualTo("The server or the network");
  }

  private static String fault(List<String> problems, Minute minute) {
    return ClientAnswers.fault(channel("receiving"), 0, problems, minute).headline();
  }

  private static List<ClientStatus.Channel> channel(String state) {
    return List.of(
        new ClientStatus.Channel("c", "", state, 0, 0, 0, 0, 0, false, new Latency().view()));
  }
}
