fuzz_targets += {
  'reader': {
    'sources': files('reader.c'),
    'seeds': ['damaged', 'go1.5', 'go1.9', 'go1.21', 'go1.22', 'go1.26'],
    'mutator': true,
  },
}
