allocating_sources += files(
  'activities.c', 'dice.c', 'generate.c', 'mutate.c', 'mutate_plan.c', 'opening.c', 'records.c', 'scheduler.c',
  'scheduling.c', 'world.c',
)
