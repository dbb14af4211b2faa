if not meson.is_cross_build()
  test_programs += {
    'explain-stories': {
      'sources': files('stories.c', '../cli/shell.c'),
      'dependencies': [command_dep, gotrace_cli_dep, reading_dep],
      'depends': [gotrace_exe],
    },
  }
  test('explain-generated', find_program('generated.py'), args: small_parts_exe, suite: 'explain', timeout: 300)
  # Alone, so that other tests do not add causes of their own.
  test('explain-recorded', find_program('recorded.py'), args: gotrace_exe, suite: 'explain', timeout: 300,
       is_parallel: false)
endif
