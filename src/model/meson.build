allocating_sources += files('explain.c', 'model.c', 'part.c', 'sequence.c', 'step.c')
