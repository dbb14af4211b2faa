allocating_sources += files(
  'cgroup.c', 'findings.c', 'flaws.c', 'framing.c', 'judge.c', 'levels.c', 'patch.c', 'recorder.c', 'rule.c',
  'spans.c', 'streams.c', 'window.c',
)
