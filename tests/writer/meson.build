writing_dep = declare_dependency(
  link_with: static_library('test-writing', 'writing.c', dependencies: test_dep),
  dependencies: reading_dep,
)

foreach name : ['calls', 'formats', 'generations', 'old_formats', 'old_stories', 'parts', 'tables', 'traces']
  test_programs += {'writer-' + name: {'sources': files(name + '.c'), 'dependencies': [writing_dep]}}
endforeach

if not meson.is_cross_build()
  test_programs += {
    'writer-example': {
      'sources': files('example.c'),
      'dependencies': [
        reading_dep,
        declare_dependency(compile_args: '-DEXAMPLE="@0@"'.format(examples['redact'].full_path())),
      ],
      'depends': [examples['redact']],
    },
  }
endif
