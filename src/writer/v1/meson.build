allocating_sources += files('downgrade.c', 'emit.c', 'entries.c', 'ids.c', 'losses.c', 'prologue.c', 'ranges.c', 'records.c', 'trace.c', 'transitions.c')
