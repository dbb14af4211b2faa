bench_programs += {'decoder': {'sources': files('decoder.c')}}
