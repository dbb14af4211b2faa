fuzz_mutator_sources += files('mutator.c')

fuzz_targets += {
  'generate': {'sources': files('generate.c') + fuzz_walker_sources},
  'mutate': {'sources': files('mutate.c') + fuzz_walker_sources, 'seeds': ['go1.5', 'go1.26', 'not-traces']},
}
