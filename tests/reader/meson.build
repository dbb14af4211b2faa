# For any test: reader/script.h, reader/reading.h and reader/rules.h.
reading_dep = declare_dependency(
  link_with: static_library('test-reading', 'reading.c', 'rules.c', 'script.c', dependencies: test_dep),
  dependencies: codec_dep,
  compile_args: '-DGO_FACTS="@0@"'.format(meson.current_source_dir() / 'go-facts.txt'),
)

foreach name : ['calls', 'clock', 'memory', 'parts', 'salvage', 'seek', 'traces', 'v1_rules', 'v2_rules', 'wounds']
  test_programs += {'reader-' + name: {'sources': files(name + '.c'), 'dependencies': [reading_dep]}}
endforeach

if not meson.is_cross_build()
  test_programs += {
    'reader-example': {
      'sources': files('example.c'),
      'dependencies': [
        reading_dep,
        declare_dependency(compile_args: '-DEXAMPLE="@0@"'.format(examples['blocked'].full_path())),
        declare_dependency(compile_args: '-DPARALLEL="@0@"'.format(examples['parallel'].full_path())),
      ],
      'depends': [examples['blocked'], examples['parallel']],
    },
  }
endif
test_programs += {'reader-map': {'sources': files('map.c')}}
test_programs += {'reader-hash': {'sources': files('hash.c')}}
