allocating_sources += files(
  'census.c', 'damage.c', 'deliver.c', 'frequency.c', 'mend.c', 'merge.c', 'reader.c', 'reasons.c', 'resume.c', 'stream.c',
  'supply.c', 'tables.c', 'times.c', 'v1_index.c', 'v1_order.c', 'v1_upgrade.c', 'v2_batch.c', 'v2_load.c',
  'v2_order.c',
)
