allocating_sources += files('explain.c', 'model.c', 'part.c', 'ranges.c', 'sequence.c', 'step.c')
