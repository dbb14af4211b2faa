allocating_sources += files('explain.c', 'model.c', 'sequence.c', 'step.c')
