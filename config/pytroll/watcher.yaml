# Tells the segment gatherer of each file that a station publishes below "directory".
backend: local
fs_config:
  directory: /data/hrit
  trigger: created
  file_pattern: "{directories}/H-000-{series:_<6s}-{platform_name:_<12s}-{channel_name:_<9s}-{segment:_<9s}-{start_time:%Y%m%d%H%M}-{compression}"
publisher_config: {name: evencast, nameservers: false, port: 40001}
message_config:
  subject: /hrit/segment
  atype: file
  data: {sensor: seviri}
