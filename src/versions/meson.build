static_memory_sources += files('formats.c', 'rows.c', 'v1.c', 'v2.c')
