test_programs += {
  'timeline-traces': {'sources': files('properties.c', 'traces.c'), 'dependencies': [reading_dep]},
}
