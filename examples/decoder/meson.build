example_programs += {'sample': {'sources': files('sample.c')}}
