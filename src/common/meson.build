static_memory_sources += files('failure.c', 'line.c', 'options.c', 'release.c', 'sink.c', 'source.c')
allocating_sources += files('heap.c', 'map.c', 'memory.c', 'warnings.c')
