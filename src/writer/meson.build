allocating_sources += files('batch.c', 'downgrade.c', 'emit.c', 'generation.c', 'gomaxprocs.c', 'intern.c', 'restate.c', 'wait_stacks.c', 'writer.c')
subdir('v1')
