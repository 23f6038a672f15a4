# Prometheus alert rules for Evencast's servers and stations. Add this file to rule_files.
# EvencastDown expects scrape jobs whose names begin with "evencast".
groups:
  - name: evencast
    rules:
      - alert: EvencastDown
        expr: up{job=~"evencast.*"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer."
      - alert: EvencastUnhealthy
        expr: evencast_server_healthy == 0 or evencast_client_healthy == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} is unhealthy; its /health says why."

  - name: evencast-server
    rules:
      # The server has already waited for loss-alert-after.
      - alert: EvencastSustainedLoss
        expr: evencast_server_loss_alert == 1
        labels: {severity: critical}
        annotations:
          summary: "Most stations lose packets on {{ $labels.channel }}; check the path, or lower the rate."
      - alert: EvencastQueueBehind
        expr: >-
          (evencast_server_queue_age_seconds > 300 or evencast_server_queue_full == 1)
          unless evencast_server_paused == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.channel }} is given more than its rate carries."
      - alert: EvencastChannelPaused
        expr: evencast_server_paused == 1
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.channel }} has been paused for an hour; 'evencast queue resume' ends that."
      - alert: EvencastFilesNotSent
        expr: >-
          increase(evencast_server_files_expired_total[15m])
          + increase(evencast_server_files_unreadable_total[15m])
          + increase(evencast_server_files_refused_total[15m]) > 0
        labels: {severity: critical}
        annotations:
          summary: "Files of {{ $labels.channel }} expired, were unreadable or were refused."
      - alert: EvencastStationsSilent
        expr: evencast_server_stations_silent > 0
        for: 3m
        labels: {severity: warning}
        annotations:
          summary: "Stations have stopped reporting on {{ $labels.channel }}; the status page names them."
      - alert: EvencastStationAbsent
        expr: evencast_server_station_absent == 1
        for: 3m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.station }} is expected on {{ $labels.channel }}, and does not report."
      - alert: EvencastProductNotSent
        expr: evencast_server_overdue == 1
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.channel }} has sent no file for longer than its expect-every allows."
      - alert: EvencastStationLimited
        expr: evencast_server_station_limited == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.station }} needs more repair on {{ $labels.channel }} than its budget allows."

  # Give each cluster a scrape job of its own.
  - name: evencast-cluster
    rules:
      - alert: EvencastNoSender
        expr: sum by (job) (evencast_server_sending) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "No node of {{ $labels.job }} sends; each one's /health says why."
      - alert: EvencastNoStandby
        expr: evencast_server_standbys == 0 and evencast_server_sending == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "No node could take over from {{ $labels.instance }}."
      - alert: EvencastNodesDiffer
        expr: evencast_server_nodes_differing > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Another node's settings differ from those of {{ $labels.instance }}; its status says which."

  - name: evencast-client
    rules:
      # The second part catches losses that a restarted station records before its first scrape.
      - alert: EvencastFilesLost
        expr: >-
          increase(evencast_client_files_total{state="lost"}[15m]) > 0
          or (evencast_client_files_total{state="lost"} > 0
          unless evencast_client_files_total{state="lost"} offset 15m)
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} lost files; 'evencast files --state lost' names them."
      - alert: EvencastFilesUnknown
        expr: >-
          increase(evencast_client_files_total{state="unknown"}[15m]) > 0
          or (evencast_client_files_total{state="unknown"} > 0
          unless evencast_client_files_total{state="unknown"} offset 15m)
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} may lack files; 'evencast files --state unknown' says why."
      - alert: EvencastChannelSilent
        expr: evencast_client_silent == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Nothing of {{ $labels.channel }} reaches {{ $labels.instance }}."
      - alert: EvencastProductOverdue
        expr: evencast_client_overdue == 1
        labels: {severity: critical}
        annotations:
          summary: "The regular files of {{ $labels.channel }} {{ $labels.route }} no longer reach {{ $labels.instance }}."
      - alert: EvencastFilesLate
        expr: increase(evencast_client_late_files_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "Files of {{ $labels.channel }} passed their deadline."
      - alert: EvencastHostDropsPackets
        expr: >-
          rate(evencast_client_kernel_drops_total[5m])
          + rate(evencast_client_packets_dropped_total[5m]) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} does not keep up with {{ $labels.channel }}."
      - alert: EvencastNetworkLoss
        expr: >-
          (rate(evencast_client_packets_lost_total[5m]) - rate(evencast_client_kernel_drops_total[5m]))
          / (rate(evencast_client_packets_lost_total[5m]) + rate(evencast_client_packets_total[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The network loses over 5% of {{ $labels.channel }}."
      - alert: EvencastLimitNearlyReached
        expr: >-
          evencast_client_staging_bytes / evencast_client_staging_bytes_limit > 0.9
          or evencast_client_incomplete_files / evencast_client_incomplete_files_limit > 0.9
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is near its limit of staging or incomplete files."
      - alert: EvencastClocksDiffer
        expr: abs(evencast_client_clock_offset_seconds) > 5
        for: 15m
        labels: {severity: info}
        annotations:
          summary: "The clock of {{ $labels.instance }} differs from its server's."

  - name: evencast-outbox
    rules:
      - alert: EvencastTargetDown
        expr: evencast_client_outbox_target_down == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot hand files on to {{ $labels.target }}; its /health says why."
      - alert: EvencastHandOffBehind
        expr: >-
          evencast_client_outbox_oldest_seconds > 900
          unless evencast_client_outbox_target_down == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Files wait at {{ $labels.instance }} for {{ $labels.target }}; 'evencast outbox list' names them."
      - alert: EvencastHandOffFailed
        expr: evencast_client_outbox_failed_files > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.target }} lacks files of {{ $labels.instance }}; see 'evencast outbox list --failed'."
