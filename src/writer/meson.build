allocating_sources += files('batch.c', 'emit.c', 'generation.c', 'intern.c', 'restate.c', 'spell.c', 'writer.c')
