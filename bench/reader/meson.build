measure_sources = files('measure.c')
bench_programs += {
  'reader': {'sources': files('reader.c') + measure_sources},
  'scaling': {'sources': files('scaling.c') + measure_sources},
}
