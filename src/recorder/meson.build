allocating_sources += files(
  'cgroup.c', 'framing.c', 'judge.c', 'levels.c', 'quantity.c', 'recorder.c', 'rule.c', 'spans.c', 'window.c',
)
