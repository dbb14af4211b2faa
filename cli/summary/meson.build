cli_sources += files(
  'collector.c', 'columns.c', 'comparison.c', 'figures.c', 'findings.c', 'gather.c', 'groups.c', 'growth.c', 'histogram.c',
  'json.c', 'lengths.c', 'screen.c', 'summary.c', 'utilization.c',
)
cli_commands += ['summary']
