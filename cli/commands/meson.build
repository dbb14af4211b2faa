cli_sources += files(
  'check.c', 'check_totals.c', 'convert.c', 'count_records.c', 'cut.c', 'disasm.c', 'dump.c', 'editing.c', 'lists.c', 'opening.c',
  'printer.c', 'range.c', 'repair.c', 'rewriting.c', 'stack_cache.c', 'stats.c', 'task_events.c',
)
cli_commands += ['stats', 'check', 'dump', 'convert', 'cut', 'repair', 'disasm']
