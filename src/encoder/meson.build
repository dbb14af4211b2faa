static_memory_sources += files('build.c', 'encoder.c', 'framing.c', 'output.c', 'record.c', 'upgrade.c')
