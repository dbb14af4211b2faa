fuzz_walker_sources = files('../../tests/encoder/walker.c')

fuzz_targets += {
  'encoder': {
    'sources': files('encoder.c') + fuzz_walker_sources,
    'seeds': ['damaged', 'go1.5', 'go1.20', 'go1.23', 'go1.26'],
    'mutator': true,
  },
}
if get_option('cli')
  fuzz_targets += {'asm': {'sources': files('asm.c') + fuzz_walker_sources, 'dependencies': [gotrace_cli_dep]}}
endif
