protobuf_dep = dependency('libprotobuf-c')
protoc = find_program('protoc-c', 'protoc')
embed = find_program('embed')

message_sources = []
generated_headers = []
foreach name : ['pprof', 'otlp']
  generated = custom_target(
    input: name + '.proto',
    output: [name + '.pb-c.c', name + '.pb-c.h'],
    command: [protoc, '--proto_path=@CURRENT_SOURCE_DIR@', '--c_out=@OUTDIR@', '@INPUT@'],
  )
  message_sources += generated
  generated_headers += generated[1]
endforeach
foreach kind : ['css', 'js']
  generated_headers += custom_target(
    input: 'flame.' + kind,
    output: 'flame_@0@.h'.format(kind),
    command: [embed, 'flame_' + kind, '@INPUT@'],
    capture: true,
  )
endforeach

# Generated code is not held to the project's warnings.
cli_deps += declare_dependency(
  link_with: static_library('gotrace-messages', message_sources, c_args: '-w', dependencies: protobuf_dep),
  sources: generated_headers,
  dependencies: protobuf_dep,
)
cli_sources += files(
  'builder.c', 'charge.c', 'collect.c', 'flame.c', 'folded.c', 'goroutines.c', 'instances.c', 'model.c', 'otlp.c',
  'paths.c', 'pprof.c', 'profile.c', 'protobuf.c', 'samples.c', 'scope.c', 'slow.c', 'table.c', 'top.c',
)
cli_commands += ['profile']
