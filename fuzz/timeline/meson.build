fuzz_targets += {
  'timeline': {
    'sources': files('../../tests/timeline/properties.c', 'timeline.c'),
    'dependencies': declare_dependency(include_directories: include_directories('../../tests/timeline')),
    'seeds': ['damaged', 'go1.9', 'go1.21', 'go1.22', 'go1.26'],
    'mutator': true,
  },
}
