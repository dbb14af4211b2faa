bench_programs += {'writer': {'sources': files('writer.c') + measure_sources}}
