cli_sources += files('corners.c', 'corpus.c', 'descendants.c', 'gen.c', 'mutate.c', 'shrink.c', 'stops.c', 'trial.c')
cli_sources += files('contents.c', 'edit.c', 'events.c', 'history.c', 'numbers.c', 'records.c', 'reduce.c')
cli_commands += ['gen', 'mutate', 'shrink']
