example_programs += {
  'blocked': {'sources': files('blocked.c')},
  'parallel': {'sources': files('parallel.c'), 'dependencies': dependency('threads')},
}
