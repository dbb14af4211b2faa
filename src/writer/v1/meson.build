allocating_sources += files('downgrade.c', 'emit.c', 'entries.c', 'habits.c', 'ids.c', 'losses.c', 'prologue.c', 'ranges.c', 'records.c', 'trace.c', 'transitions.c')
