# For `promtool test rules`. In each test, "bad" must fire and "good" must not.
rule_files: [alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="settle", instance="bad"}', values: 1 0 0 0}
      - {series: 'up{job="settle", instance="good"}', values: 1 1 1 0}
      - {series: 'up{job="other", instance="good"}', values: 0 0 0 0}
    alert_rule_test:
      - alertname: SettleDown
        eval_time: 3m
        exp_alerts:
          - exp_labels: {job: settle, instance: bad, severity: critical}
            exp_annotations:
              summary: Settle at bad does not answer scrapes.
              description: Read its log, and check that the scraper's token still has the monitor right.

  - interval: 1m
    input_series:
      - {series: 'settle_alarm{kind="disk", severity="critical"}', values: 1 stale}
      - {series: 'settle_alarm{kind="lag", subject="billing", severity="warning"}', values: 1 stale}
    alert_rule_test:
      - alertname: SettleAlarm
        eval_time: 0m
        exp_alerts:
          - exp_labels: {kind: disk, severity: critical}
            exp_annotations:
              summary: Settle has raised the alarm disk.
              description: Run `settle alarms`, which says what to do.
          - exp_labels: {kind: lag, subject: billing, severity: warning}
            exp_annotations:
              summary: Settle has raised the alarm lag/billing.
              description: Run `settle alarms`, which says what to do.
      - alertname: SettleAlarm
        eval_time: 1m

  - interval: 1m
    input_series:
      - {series: 'settle_disk_free_bytes{instance="bad"}', values: 400-2x60}
      - {series: 'settle_disk_size_bytes{instance="bad"}', values: 1000x60}
      - {series: 'settle_disk_free_bytes{instance="good"}', values: 400-1x60}
      - {series: 'settle_disk_size_bytes{instance="good"}', values: 1000x60}
    alert_rule_test:
      - alertname: SettleDiskFilling
        eval_time: 1h
        exp_alerts:
          - exp_labels: {instance: bad, severity: warning}
            exp_annotations:
              summary: At this rate, the disk of bad is full within four hours.
              description: Run `settle topic list --sort bytes` and `settle group list --sort lag`.

  - interval: 1m
    input_series:
      - {series: 'settle_send_latency_seconds_bucket{instance="bad", le="0.2"}', values: 0+900x20}
      - {series: 'settle_send_latency_seconds_bucket{instance="bad", le="0.5"}', values: 0+1000x20}
      - {series: 'settle_send_latency_seconds_bucket{instance="bad", le="+Inf"}', values: 0+1000x20}
      - {series: 'settle_send_latency_seconds_bucket{instance="good", le="0.2"}', values: 0+995x20}
      - {series: 'settle_send_latency_seconds_bucket{instance="good", le="0.5"}', values: 0+1000x20}
      - {series: 'settle_send_latency_seconds_bucket{instance="good", le="+Inf"}', values: 0+1000x20}
    alert_rule_test:
      - alertname: SettleSlowSends
        eval_time: 15m
        exp_alerts:
          - exp_labels: {instance: bad, severity: warning}
            exp_annotations:
              summary: One send in a hundred takes over 250 ms to commit on bad.
              description: Check the disk's latency, and what else uses it.

  - interval: 1m
    input_series:
      - {series: 'settle_connections{instance="bad"}', values: 95x10}
      - {series: 'settle_connections_limit{instance="bad"}', values: 100x10}
      - {series: 'settle_connections{instance="good"}', values: 85x10}
      - {series: 'settle_connections_limit{instance="good"}', values: 100x10}
    alert_rule_test:
      - alertname: SettleConnectionsNearLimit
        eval_time: 10m
        exp_alerts:
          - exp_labels: {instance: bad, severity: warning}
            exp_annotations:
              summary: Settle at bad will soon refuse connections.
              description: Look for a client that leaks them, or raise --max-connections and `ulimit -n`.

  - interval: 1m
    input_series:
      - {series: 'settle_start_time_seconds{instance="bad"}', values: 1 2 3 4}
      - {series: 'settle_start_time_seconds{instance="good"}', values: 1 1 2 2}
    alert_rule_test:
      - alertname: SettleRestarting
        eval_time: 3m
        exp_alerts:
          - exp_labels: {instance: bad, severity: warning}
            exp_annotations:
              summary: Settle at bad keeps restarting.
              description: The last line of its log before each start says why it stopped.

  # A follower that restarts, and a member that is only elected often.
  - interval: 1m
    input_series:
      - {series: 'settle_cluster_leads{instance="bad"}', values: 0x3}
      - {series: 'process_cpu_seconds_total{instance="bad"}', values: 9 3 2 1}
      - {series: 'settle_cluster_leads{instance="good"}', values: 1x3}
      - {series: 'process_cpu_seconds_total{instance="good"}', values: 1 2 3 4}
      - {series: 'settle_start_time_seconds{instance="good"}', values: 1 2 3 4}
      - {series: 'process_cpu_seconds_total{instance="another program"}', values: 9 3 2 1}
    alert_rule_test:
      - alertname: SettleRestarting
        eval_time: 3m
        exp_alerts:
          - exp_labels: {instance: bad, severity: warning}
            exp_annotations:
              summary: Settle at bad keeps restarting.
              description: The last line of its log before each start says why it stopped.

  - interval: 1m
    input_series:
      - {series: 'settle_cluster_leads{replica_group="bad", instance="1"}', values: 1 stale}
      - {series: 'settle_cluster_leads{replica_group="bad", instance="2"}', values: 0x3}
      - {series: 'settle_cluster_leads{replica_group="good", instance="3"}', values: 1 0 0 0}
      - {series: 'settle_cluster_leads{replica_group="good", instance="4"}', values: 0 0 1 1}
    alert_rule_test:
      - alertname: SettleNoLeader
        eval_time: 2m
        exp_alerts:
          - exp_labels: {replica_group: bad, severity: critical}
            exp_annotations:
              summary: Settle bad has no leader, and serves nobody.
              description: Run `settle cluster status --etcd URL`, and start etcd or the members that are down.

  # A single group needs no label.
  - interval: 1m
    input_series:
      - {series: 'settle_cluster_leads{job="settle", instance="1"}', values: 0x3}
    alert_rule_test:
      - alertname: SettleNoLeader
        eval_time: 2m
        exp_alerts:
          - exp_labels: {job: settle, severity: critical}
            exp_annotations:
              summary: Settle has no leader, and serves nobody.
              description: Run `settle cluster status --etcd URL`, and start etcd or the members that are down.

  - interval: 1m
    input_series:
      - {series: 'settle_cluster_epoch{replica_group="bad", instance="1"}', values: 1 stale 5 stale}
      - {series: 'settle_cluster_epoch{replica_group="bad", instance="2"}', values: _ 3 stale 7}
      - {series: 'settle_cluster_epoch{replica_group="good", instance="3"}', values: 20 21 22 23}
    alert_rule_test:
      - alertname: SettleLeaderChanging
        eval_time: 3m
        exp_alerts:
          - exp_labels: {replica_group: bad, severity: warning}
            exp_annotations:
              summary: Settle bad keeps changing its leader.
              description: Each old leader's log says why it stepped down. Check the disks, and etcd.

  - interval: 1m
    input_series:
      - {series: 'settle_cluster_ready{instance="bad"}', values: 0x20}
      - {series: 'settle_cluster_ready{instance="good"}', values: 0x10 1x10}
    alert_rule_test:
      - alertname: SettleMemberNotReady
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: bad, severity: warning}
            exp_annotations:
              summary: The member at bad has not been ready for 15 minutes.
              description: Its /readyz says why. A new member may only be copying the log.

  - interval: 1m
    input_series:
      - {series: 'settle_cluster_etcd_up{instance="bad"}', values: 0x3}
      - {series: 'settle_cluster_leads{instance="bad"}', values: 0x3}
      - {series: 'settle_cluster_etcd_up{instance="good"}', values: 0x3}
      - {series: 'settle_cluster_leads{instance="good"}', values: 1x3}
    alert_rule_test:
      - alertname: SettleMemberLostEtcd
        eval_time: 3m
        exp_alerts:
          - exp_labels: {instance: bad, severity: warning}
            exp_annotations:
              summary: The member at bad has lost etcd, so it cannot take over.
              description: Its log says why. Check its network, and its certificate or password for etcd.

  # A healthy leader becomes a healthy follower, which has no other metrics. Nothing fires.
  - interval: 1m
    input_series:
      - {series: 'up{job="settle", instance="1"}', values: 1x60}
      - {series: 'process_cpu_seconds_total{job="settle", instance="1"}', values: 0+1x60}
      - {series: 'settle_cluster_leads{job="settle", instance="1"}', values: 1 1 0x58}
      - {series: 'settle_cluster_ready{job="settle", instance="1"}', values: 1x60}
      - {series: 'settle_cluster_etcd_up{job="settle", instance="1"}', values: 1x60}
      - {series: 'settle_start_time_seconds{job="settle", instance="1"}', values: 1 1 stale}
      - {series: 'settle_disk_free_bytes{job="settle", instance="1"}', values: 400 390 stale}
      - {series: 'settle_disk_size_bytes{job="settle", instance="1"}', values: 1000 1000 stale}
      - {series: 'settle_cluster_leads{job="settle", instance="2"}', values: 0 0 1x58}
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertstate="firing"}[1h])
        eval_time: 1h
        exp_samples: []
