cli_sources += files('disasm.c', 'stats.c')
cli_commands += ['stats', 'disasm']
