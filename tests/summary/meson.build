test_programs += {'summary-statistics': {'sources': files('statistics.c'), 'dependencies': [gotrace_cli_dep]}}

# These start the built command. A leak that Go records afresh is in explain-recorded.
if not meson.is_cross_build()
  test_programs += {
    'summary-stories': {
      'sources': files('stories.c', '../profile/story.c'),
      'dependencies': [command_dep, gotrace_cli_dep],
      'depends': [gotrace_exe],
    },
  }
  test('summary-traces', find_program('traces.py'), args: [gotrace_exe, testdata_dir], suite: 'summary', timeout: 300)
endif
