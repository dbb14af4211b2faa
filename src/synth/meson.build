allocating_sources += files(
  'generate.c', 'generate_v2.c', 'initial_statuses.c', 'mutate.c', 'mutate_plan.c', 'other_actions.c', 'records.c',
  'rng.c', 'scheduler_actions.c', 'simulation.c',
)
