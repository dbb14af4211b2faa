if not meson.is_cross_build()
  test_programs += {
    'export-exports': {
      'sources': files('exports.c', '../cli/shell.c'),
      'dependencies': [
        command_dep,
        gotrace_cli_dep,
        reading_dep,
        declare_dependency(compile_args: '-DSLICES="@0@"'.format(meson.current_source_dir() / 'slices.py')),
      ],
      'depends': [gotrace_exe],
    },
  }
endif
