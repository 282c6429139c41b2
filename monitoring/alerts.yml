# Prometheus rules for Settle. They expect its scrape job to be named "settle". With several replica
# groups, give each member's target the label replica_group.
groups:
  - name: settle
    rules:
      - alert: SettleDown
        expr: up{job="settle"} == 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: Settle at {{ $labels.instance }} does not answer scrapes.
          description: Read its log, and check that the scraper's token still has the monitor right.

      # The server has already waited before raising one, and gives it its severity.
      - alert: SettleAlarm
        expr: settle_alarm == 1
        annotations:
          summary: Settle has raised the alarm {{ $labels.kind }}{{ with $labels.subject }}/{{ . }}{{ end }}.
          description: Run `settle alarms`, which says what to do.

      - alert: SettleDiskFilling
        expr: >-
          predict_linear(settle_disk_free_bytes[1h], 4 * 3600) < 0
          and settle_disk_free_bytes < settle_disk_size_bytes / 2
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: At this rate, the disk of {{ $labels.instance }} is full within four hours.
          description: Run `settle topic list --sort bytes` and `settle group list --sort lag`.

      - alert: SettleSlowSends
        expr: histogram_quantile(0.99, rate(settle_send_latency_seconds_bucket[5m])) > 0.25
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: One send in a hundred takes over 250 ms to commit on {{ $labels.instance }}.
          description: Check the disk's latency, and what else uses it.

      - alert: SettleConnectionsNearLimit
        expr: settle_connections > 0.9 * settle_connections_limit
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Settle at {{ $labels.instance }} will soon refuse connections.
          description: Look for a client that leaks them, or raise --max-connections and `ulimit -n`.

      # A member has a start time only while it leads, and a new one for each election.
      - alert: SettleRestarting
        expr: >-
          (changes(settle_start_time_seconds[30m]) >= 3 unless settle_cluster_leads)
          or (resets(process_cpu_seconds_total[30m]) >= 3 and settle_cluster_leads)
        labels:
          severity: warning
        annotations:
          summary: Settle at {{ $labels.instance }} keeps restarting.
          description: The last line of its log before each start says why it stopped.

      # Only a leader raises alarms, so none can tell this.
      - alert: SettleNoLeader
        expr: max by (job, replica_group) (settle_cluster_leads) == 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: Settle{{ with $labels.replica_group }} {{ . }}{{ end }} has no leader, and serves nobody.
          description: Run `settle cluster status --etcd URL`, and start etcd or the members that are down.

      # A rolling restart can change the leader once for each member.
      - alert: SettleLeaderChanging
        expr: >-
          max by (job, replica_group) (max_over_time(settle_cluster_epoch[30m]))
          - min by (job, replica_group) (min_over_time(settle_cluster_epoch[30m])) > 5
        labels:
          severity: warning
        annotations:
          summary: Settle{{ with $labels.replica_group }} {{ . }}{{ end }} keeps changing its leader.
          description: Each old leader's log says why it stepped down. Check the disks, and etcd.

      - alert: SettleMemberNotReady
        expr: settle_cluster_ready == 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: The member at {{ $labels.instance }} has not been ready for 15 minutes.
          description: Its /readyz says why. A new member may only be copying the log.

      # The alarm `etcd` speaks only for the leader.
      - alert: SettleMemberLostEtcd
        expr: settle_cluster_etcd_up == 0 and settle_cluster_leads == 0
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: The member at {{ $labels.instance }} has lost etcd, so it cannot take over.
          description: Its log says why. Check its network, and its certificate or password for etcd.
