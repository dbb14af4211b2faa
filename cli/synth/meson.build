cli_sources += files(
  'corners.c', 'corpus.c', 'descendants.c', 'edit.c', 'gen.c', 'mutate.c', 'reduce.c', 'shrink.c', 'stops.c', 'trial.c',
)
cli_commands += ['gen', 'mutate', 'shrink']
