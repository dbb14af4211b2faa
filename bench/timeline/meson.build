bench_programs += {'timeline': {'sources': files('timeline.c') + measure_sources}}
