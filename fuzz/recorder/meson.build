fuzz_targets += {
  'recorder': {'sources': files('recorder.c'), 'seeds': ['go1.22', 'go1.26', 'damaged'], 'mutator': true},
  'rules': {'sources': files('rules.c')},
}
