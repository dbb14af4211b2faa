messages = custom_target(
  input: 'perfetto.proto',
  output: ['perfetto.pb-c.c', 'perfetto.pb-c.h'],
  command: [protoc, '--proto_path=@CURRENT_SOURCE_DIR@', '--c_out=@OUTDIR@', '@INPUT@'],
)
schema = custom_target(input: 'schema.sql', output: 'schema.h', command: [embed, 'schema_sql', '@INPUT@'], capture: true)

cli_deps += [
  declare_dependency(
    link_with: static_library('gotrace-perfetto', messages, c_args: '-w', dependencies: protobuf_dep),
    sources: [messages[1], schema],
  ),
  dependency('sqlite3').partial_dependency(compile_args: true, includes: true), # It is loaded, not linked.
]
cli_sources += files(
  'averages.c', 'database.c', 'export.c', 'extract.c', 'goroutines.c', 'lanes.c', 'layout.c', 'packets.c', 'perfetto.c',
  'rows.c', 'sheet.c', 'sqlite.c',
)
cli_commands += ['export']
