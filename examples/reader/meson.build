example_programs += {'blocked': {'sources': files('blocked.c')}}
