bench_programs += {'encoder': {'sources': files('encoder.c')}}
