bench_programs += {'recorder': {'sources': files('recorder.c')}}
