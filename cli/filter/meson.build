cli_sources += files('dropping.c', 'filter.c', 'held_events.c', 'procs.c', 'selection.c', 'short_syscalls.c')
cli_commands += 'filter'
