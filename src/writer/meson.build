allocating_sources += files('batch.c', 'emit.c', 'generation.c', 'gomaxprocs.c', 'intern.c', 'restate.c', 'spell.c', 'wait_stacks.c', 'writer.c')
