example_programs += {'handmade': {'sources': files('handmade.c')}}
