allocating_sources += files(
  'collector_actions.c', 'corners.c', 'generate.c', 'initial_statuses.c', 'mutate.c', 'mutate_plan.c', 'records.c',
  'rng.c', 'run.c', 'scheduler_actions.c', 'simulation.c', 'user_actions.c',
)
