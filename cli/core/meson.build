cli_sources += files(
  'commands.c', 'compress.c', 'decoding.c', 'decompress.c', 'escape.c', 'help.c', 'identify.c', 'input.c',
  'library.c', 'map.c', 'memory.c', 'message.c', 'operands.c', 'options.c', 'output.c', 'parts.c', 'path.c', 'pipeline.c', 'program.c',
  'progress.c', 'reading.c', 'replacement.c', 'report.c', 'text.c', 'text_output.c', 'thread.c', 'turns.c', 'values.c',
)
cli_deps += dependency('dl')
