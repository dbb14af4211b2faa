static_memory_sources += files('copy.c', 'describe.c', 'fields.c')
