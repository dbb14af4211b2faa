example_programs += {'tripwire': {'sources': files('tripwire.c')}}
