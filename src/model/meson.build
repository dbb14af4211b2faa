allocating_sources += files('apply.c', 'explain.c', 'model.c')
