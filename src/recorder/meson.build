allocating_sources += files(
  'admit.c', 'cgroup.c', 'findings.c', 'flaws.c', 'framing.c', 'levels.c', 'monitor.c', 'patch.c', 'recorder.c',
  'rule.c', 'snapshots.c', 'spans.c', 'streams.c', 'window.c',
)
