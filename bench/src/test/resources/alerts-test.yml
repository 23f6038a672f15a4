# Each rule is quiet at one time and fires at a later one. Run: promtool test rules alerts-test.yml
rule_files: [../../../../config/alerts.yml]
evaluation_interval: 1m
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="evencast",instance="a"}', values: 1x2 0x9}
      - {series: 'up{job="other",instance="b"}', values: 0x12}
    alert_rule_test:
      - {alertname: EvencastDown, eval_time: 4m}
      - alertname: EvencastDown
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: critical, job: evencast, instance: a}
            exp_annotations: {summary: "a does not answer."}
  - interval: 1m
    input_series:
      - {series: 'evencast_client_healthy{instance="a"}', values: 1x2 0x9}
      - {series: 'evencast_server_healthy{instance="b"}', values: 1x12}
    alert_rule_test:
      - {alertname: EvencastUnhealthy, eval_time: 4m}
      - alertname: EvencastUnhealthy
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations: {summary: "a is unhealthy; its /health says why."}
  - interval: 1m
    input_series:
      - {series: 'evencast_server_station_absent{channel="c",station="s"}', values: 0x2 1x9}
      - {series: 'evencast_server_overdue{channel="c"}', values: 0x5 1x5}
    alert_rule_test:
      - {alertname: EvencastStationAbsent, eval_time: 5m}
      - {alertname: EvencastProductNotSent, eval_time: 5m}
      - alertname: EvencastStationAbsent
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: warning, channel: c, station: s}
            exp_annotations: {summary: "s is expected on c, and does not report."}
      - alertname: EvencastProductNotSent
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: critical, channel: c}
            exp_annotations: {summary: "c has sent no file for longer than its expect-every allows."}
  - interval: 1m
    input_series:
      - {series: 'evencast_server_loss_alert{channel="c"}', values: 0x2 1x5}
    alert_rule_test:
      - {alertname: EvencastSustainedLoss, eval_time: 2m}
      - alertname: EvencastSustainedLoss
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical, channel: c}
            exp_annotations: {summary: "Most stations lose packets on c; check the path, or lower the rate."}
  - interval: 1m
    input_series:
      - {series: 'evencast_server_queue_age_seconds{channel="c"}', values: 0+60x15}
    alert_rule_test:
      - {alertname: EvencastQueueBehind, eval_time: 9m}
      - alertname: EvencastQueueBehind
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: warning, channel: c}
            exp_annotations: {summary: "c is given more than its rate carries."}
  - interval: 1m
    input_series:
      - {series: 'evencast_server_paused{channel="c"}', values: 0 1x65}
      - {series: 'evencast_server_queue_age_seconds{channel="c"}', values: 0+60x66}
    alert_rule_test:
      - {alertname: EvencastChannelPaused, eval_time: 60m}
      - {alertname: EvencastQueueBehind, eval_time: 60m}
      - alertname: EvencastChannelPaused
        eval_time: 62m
        exp_alerts:
          - exp_labels: {severity: warning, channel: c}
            exp_annotations: {summary: "c has been paused for an hour; 'evencast queue resume' ends that."}
  - interval: 1m
    input_series:
      - {series: 'evencast_client_overdue{instance="a",channel="c",route="r"}', values: 0x2 1x5}
    alert_rule_test:
      - {alertname: EvencastProductOverdue, eval_time: 2m}
      - alertname: EvencastProductOverdue
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a, channel: c, route: r}
            exp_annotations: {summary: "The regular files of c r no longer reach a."}
  - interval: 1m
    input_series:
      - {series: 'evencast_server_files_expired_total{channel="c"}', values: 7x3 8x3}
      - {series: 'evencast_server_files_unreadable_total{channel="c"}', values: 0x7}
      - {series: 'evencast_server_files_refused_total{channel="c"}', values: 0x7}
    alert_rule_test:
      - {alertname: EvencastFilesNotSent, eval_time: 2m}
      - alertname: EvencastFilesNotSent
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, channel: c}
            exp_annotations: {summary: "Files of c expired, were unreadable or were refused."}
  - interval: 1m
    input_series:
      - {series: 'evencast_server_stations_silent{channel="c"}', values: 0 2x9}
    alert_rule_test:
      - {alertname: EvencastStationsSilent, eval_time: 3m}
      - alertname: EvencastStationsSilent
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, channel: c}
            exp_annotations: {summary: "Stations have stopped reporting on c; the status page names them."}
  - interval: 1m
    input_series:
      - {series: 'evencast_server_station_limited{channel="c",station="s"}', values: 1x20}
    alert_rule_test:
      - {alertname: EvencastStationLimited, eval_time: 14m}
      - alertname: EvencastStationLimited
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, channel: c, station: s}
            exp_annotations: {summary: "s needs more repair on c than its budget allows."}
  - interval: 1m
    input_series:
      - {series: 'evencast_client_files_total{instance="a",state="lost"}', values: 3x22 4x5}
      - {series: 'evencast_client_files_total{instance="a",state="delivered"}', values: 0+9x28}
    alert_rule_test:
      - {alertname: EvencastFilesLost, eval_time: 20m}
      - alertname: EvencastFilesLost
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a, state: lost}
            exp_annotations: {summary: "a lost files; 'evencast files --state lost' names them."}
  - interval: 1m
    input_series:
      - {series: 'evencast_client_files_total{instance="a",state="lost"}', values: _x4 3x5}
    alert_rule_test:
      - {alertname: EvencastFilesLost, eval_time: 2m}
      - alertname: EvencastFilesLost
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a, state: lost}
            exp_annotations: {summary: "a lost files; 'evencast files --state lost' names them."}
  - interval: 1m
    input_series:
      - {series: 'evencast_client_files_total{instance="a",state="unknown"}', values: _x4 1x5}
    alert_rule_test:
      - {alertname: EvencastFilesUnknown, eval_time: 2m}
      - alertname: EvencastFilesUnknown
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, state: unknown}
            exp_annotations: {summary: "a may lack files; 'evencast files --state unknown' says why."}
  - interval: 1m
    input_series:
      - {series: 'evencast_client_silent{instance="a",channel="c"}', values: 0x2 1x5}
    alert_rule_test:
      - {alertname: EvencastChannelSilent, eval_time: 2m}
      - alertname: EvencastChannelSilent
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a, channel: c}
            exp_annotations: {summary: "Nothing of c reaches a."}
  - interval: 1m
    input_series:
      - {series: 'evencast_client_late_files_total{channel="c"}', values: 5x3 6x3}
    alert_rule_test:
      - {alertname: EvencastFilesLate, eval_time: 2m}
      - alertname: EvencastFilesLate
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, channel: c}
            exp_annotations: {summary: "Files of c passed their deadline."}
  - interval: 1m
    input_series:
      - {series: 'evencast_client_kernel_drops_total{instance="a",channel="c"}', values: 0+9x15}
      - {series: 'evencast_client_packets_dropped_total{instance="a",channel="c"}', values: 0x15}
    alert_rule_test:
      - {alertname: EvencastHostDropsPackets, eval_time: 8m}
      - alertname: EvencastHostDropsPackets
        eval_time: 13m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, channel: c}
            exp_annotations: {summary: "a does not keep up with c."}
  - interval: 1m
    input_series:
      - {series: 'evencast_client_packets_lost_total{channel="c"}', values: 0+100x15}
      - {series: 'evencast_client_kernel_drops_total{channel="c"}', values: 0x15}
      - {series: 'evencast_client_packets_total{channel="c"}', values: 0+900x15}
      - {series: 'evencast_client_packets_lost_total{channel="dropped here"}', values: 0+100x15}
      - {series: 'evencast_client_kernel_drops_total{channel="dropped here"}', values: 0+100x15}
      - {series: 'evencast_client_packets_total{channel="dropped here"}', values: 0+900x15}
    alert_rule_test:
      - {alertname: EvencastNetworkLoss, eval_time: 8m}
      - alertname: EvencastNetworkLoss
        eval_time: 13m
        exp_alerts:
          - exp_labels: {severity: warning, channel: c}
            exp_annotations: {summary: "The network loses over 5% of c."}
  - interval: 1m
    input_series:
      - {series: 'evencast_client_staging_bytes{instance="a"}', values: 50x3 95x9}
      - {series: 'evencast_client_staging_bytes_limit{instance="a"}', values: 100x13}
    alert_rule_test:
      - {alertname: EvencastLimitNearlyReached, eval_time: 6m}
      - alertname: EvencastLimitNearlyReached
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: "a is near its limit of staging or incomplete files."}
  - interval: 1m
    input_series:
      - {series: 'evencast_client_outbox_target_down{instance="a",target="s3://b"}', values: 0x2 1x25}
      - {series: 'evencast_client_outbox_oldest_seconds{instance="a",target="s3://b"}', values: 0+60x28}
      - {series: 'evencast_client_outbox_target_down{instance="a",target="on-file"}', values: 0x28}
      - {series: 'evencast_client_outbox_oldest_seconds{instance="a",target="on-file"}', values: 0+60x28}
      - {series: 'evencast_client_outbox_failed_files{instance="a",target="on-file"}', values: 0x2 1x5}
    alert_rule_test:
      - {alertname: EvencastTargetDown, eval_time: 4m}
      - alertname: EvencastTargetDown
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a, target: "s3://b"}
            exp_annotations: {summary: "a cannot hand files on to s3://b; its /health says why."}
      - {alertname: EvencastHandOffBehind, eval_time: 20m}
      - alertname: EvencastHandOffBehind
        eval_time: 22m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, target: on-file}
            exp_annotations: {summary: "Files wait at a for on-file; 'evencast outbox list' names them."}
      - {alertname: EvencastHandOffFailed, eval_time: 2m}
      - alertname: EvencastHandOffFailed
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a, target: on-file}
            exp_annotations: {summary: "on-file lacks files of a; see 'evencast outbox list --failed'."}
  - interval: 1m
    input_series:
      - {series: 'evencast_client_clock_offset_seconds{instance="a"}', values: -60x20}
    alert_rule_test:
      - {alertname: EvencastClocksDiffer, eval_time: 14m}
      - alertname: EvencastClocksDiffer
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: info, instance: a}
            exp_annotations: {summary: "The clock of a differs from its server's."}
  - interval: 1m
    input_series:
      - {series: 'evencast_server_sending{job="centre",instance="a"}', values: 1x3 0x5}
      - {series: 'evencast_server_sending{job="centre",instance="b"}', values: 0x9}
    alert_rule_test:
      - {alertname: EvencastNoSender, eval_time: 3m}
      - alertname: EvencastNoSender
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, job: centre}
            exp_annotations: {summary: "No node of centre sends; each one's /health says why."}
  - interval: 1m
    input_series:
      - {series: 'evencast_server_sending{instance="a"}', values: 1x15}
      - {series: 'evencast_server_standbys{instance="a"}', values: 1x5 0x9}
      - {series: 'evencast_server_sending{instance="b"}', values: 0x15}
      - {series: 'evencast_server_standbys{instance="b"}', values: 0x15}
    alert_rule_test:
      - {alertname: EvencastNoStandby, eval_time: 9m}
      - alertname: EvencastNoStandby
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: "No node could take over from a."}
  - interval: 1m
    input_series:
      - {series: 'evencast_server_nodes_differing{instance="a"}', values: 0x2 1x15}
    alert_rule_test:
      - {alertname: EvencastNodesDiffer, eval_time: 12m}
      - alertname: EvencastNodesDiffer
        eval_time: 14m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: "Another node's settings differ from those of a; its status says which."}
