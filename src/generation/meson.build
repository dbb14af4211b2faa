allocating_sources += files('boundary.c', 'generation.c', 'id_table.c', 'index.c', 'loader.c', 'tables.c')
