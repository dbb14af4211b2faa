allocating_sources += files(
  'deliver.c', 'invent.c', 'merge.c', 'order.c', 'reader.c', 'resolve.c', 'seek.c', 'stream.c', 'waits.c',
  'v1/index.c', 'v1/order.c', 'v1/upgrade.c',
  'repair/faults.c', 'repair/fixed_strings.c', 'repair/frequency.c', 'repair/lost_events.c', 'repair/misfit.c',
  'repair/policy.c', 'repair/regions.c', 'repair/resync.c', 'repair/screen.c', 'repair/v1_load.c', 'repair/v2_load.c',
  'repair/wild_times.c',
)
