example_programs += {'longest-wait': {'sources': files('longest_wait.c')}}
