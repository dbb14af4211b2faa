test_programs += {'cli-text': {'sources': files('text.c'), 'dependencies': [gotrace_cli_dep]}}

# These start the built command.
if not meson.is_cross_build()
  foreach area : ['usage', 'files', 'outputs', 'reading', 'checking', 'writing', 'threads', 'jobs']
    test_programs += {
      'cli-' + area: {
        'sources': files(area + '.c', 'shell.c'),
        'dependencies': [command_dep, gotrace_cli_dep],
        'depends': [gotrace_exe, described['bash'], described['man']],
      },
    }
  endforeach
endif
