static_memory_sources += files(
  'escape.c', 'failure.c', 'line.c', 'quantity.c', 'release.c', 'sink.c', 'source.c',
)
allocating_sources += files('heap.c', 'map.c', 'memory.c', 'warnings.c')
