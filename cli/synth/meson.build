cli_sources += files('corpus.c', 'edit.c', 'gen.c', 'mutate.c', 'reduce.c', 'shrink.c', 'trial.c')
cli_commands += ['gen', 'mutate', 'shrink']
