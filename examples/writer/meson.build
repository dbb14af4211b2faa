example_programs += {'redact': {'sources': files('redact.c')}}
