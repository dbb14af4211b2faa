cli_sources += files('corpus.c', 'gen.c', 'mutate.c', 'reduce.c', 'rewrite.c', 'shrink.c', 'trial.c')
cli_commands += ['gen', 'mutate', 'shrink']
