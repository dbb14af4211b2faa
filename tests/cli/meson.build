test_programs += {'cli-text': {'sources': files('text.c'), 'dependencies': [gotrace_cli_dep]}}

# These start the built command.
if not meson.is_cross_build()
  foreach area : ['usage', 'files', 'outputs', 'reading', 'checking', 'writing', 'threads']
    test_programs += {
      'cli-' + area: {
        'sources': files(area + '.c', 'shell.c'),
        'dependencies': [command_dep, gotrace_cli_dep],
        'depends': [gotrace_exe, described['bash'], described['man']],
      },
    }
  endforeach

  # With a part for each generation, small traces do.
  small_parts_dep = declare_dependency(
    sources: files('../../cli/core/parts.c'),
    compile_args: '-DLEAST_PART_SIZE=1',
    dependencies: gotrace_cli_dep,
  )
  small_parts_exe = executable('gotrace-small-parts', '../../cli/main.c', dependencies: small_parts_dep)
  test_programs += {
    'cli-jobs': {
      'sources': files('jobs.c', 'shell.c'),
      'dependencies': [
        small_parts_dep,
        declare_dependency(compile_args: '-DGOTRACE_COMMAND="@0@"'.format(small_parts_exe.full_path())),
      ],
      'depends': [small_parts_exe],
    },
  }
  planted_exe = executable('planted', 'planted.c', dependencies: gotrace_static_dep)
  test_programs += {
    'cli-fuzzing': {
      'sources': files('fuzzing.c', 'shell.c'),
      'dependencies': [
        command_dep,
        gotrace_cli_dep,
        declare_dependency(compile_args: '-DPLANTED="@0@"'.format(planted_exe.full_path())),
      ],
      'depends': [gotrace_exe, planted_exe],
    },
  }
  foreach area : ['filtering', 'redacting']
    test_programs += {
      'cli-' + area: {
        'sources': files(area + '.c', 'deeds.c', 'shell.c'),
        'dependencies': [command_dep, gotrace_cli_dep],
        'depends': [gotrace_exe],
      },
    }
  endforeach
endif
