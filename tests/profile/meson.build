test_programs += {'profile-table': {'sources': files('table.c'), 'dependencies': [gotrace_cli_dep]}}

# These start the built command.
if not meson.is_cross_build()
  foreach area : ['rules', 'choosing', 'formats', 'real']
    test_programs += {
      'profile-' + area: {
        'sources': files(area + '.c', 'story.c'),
        'dependencies': [command_dep, gotrace_cli_dep],
        'depends': [gotrace_exe],
      },
    }
  endforeach
endif
