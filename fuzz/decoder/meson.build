fuzz_targets += {
  'decoder': {
    'sources': files('decoder.c'),
    'dependencies': transcript_dep,
    'seeds': ['go1.5', 'go1.21', 'go1.26', 'not-traces'],
    'mutator': true,
  },
}
