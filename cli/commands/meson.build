cli_sources += files(
  'check.c', 'convert.c', 'cut.c', 'disasm.c', 'dump.c', 'figures.c', 'opening.c', 'printer.c', 'range.c',
  'relay.c', 'repair.c', 'rewriting.c', 'stack_cache.c', 'stats.c', 'tally.c',
)
cli_commands += ['stats', 'check', 'dump', 'convert', 'cut', 'repair', 'disasm']
