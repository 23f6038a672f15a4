# Publishes a message when the files of a SEVIRI repeat cycle are all there.
patterns:
  seviri:
    pattern: "H-000-{series:_<6s}-{platform_name:_<12s}-{channel_name:_<9s}-{segment:_<9s}-{start_time:%Y%m%d%H%M}-{compression}"
    critical_files: ":PRO,:EPI"
    wanted_files: "IR_108:000001-000008,:PRO,:EPI"
    all_files: "IR_108:000001-000008,:PRO,:EPI"
    is_critical_set: true
    variable_tags: [compression]
timeliness: 900
posttroll:
  topics: [/hrit/segment]
  addresses: ["tcp://127.0.0.1:40001"]
  nameservers: false
  publish_topic: /hrit/cycle
  publish_port: 40002
