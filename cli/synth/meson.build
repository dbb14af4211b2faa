cli_sources += files('corpus.c', 'gen.c', 'mutate.c', 'shrink.c', 'trial.c')
cli_sources += files('contents.c', 'edit.c', 'events.c', 'history.c', 'numbers.c', 'records.c', 'reduce.c')
cli_commands += ['gen', 'mutate', 'shrink']
