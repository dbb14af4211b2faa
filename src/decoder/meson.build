static_memory_sources += files(
  'avx2.c', 'avx512.c', 'decoder.c', 'framing.c', 'header.c', 'input.c', 'portable.c', 'record.c', 'run.c',
)
