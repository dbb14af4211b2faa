allocating_sources += files('boundary.c', 'generation.c', 'index.c', 'loader.c', 'tables.c')
