static_memory_sources += files('build.c', 'encoder.c', 'framing.c', 'output.c', 'plain.c', 'record.c', 'upgrade.c')
