test_programs += {
  'timeline-calls': {'sources': files('calls.c'), 'dependencies': [reading_dep]},
  'timeline-spans': {'sources': files('spans.c'), 'dependencies': [reading_dep]},
  'timeline-traces': {'sources': files('properties.c', 'traces.c'), 'dependencies': [reading_dep]},
}

if not meson.is_cross_build()
  test_programs += {
    'timeline-example': {
      'sources': files('example.c'),
      'dependencies': [
        reading_dep,
        declare_dependency(compile_args: '-DEXAMPLE="@0@"'.format(examples['longest-wait'].full_path())),
      ],
      'depends': [examples['longest-wait']],
    },
  }
endif
