measure_sources = files('measure.c')
bench_programs += {'reader': {'sources': files('reader.c') + measure_sources}}
if get_option('cli')
  bench_programs += {
    'scaling': {
      'sources': files('scaling.c') + measure_sources,
      'dependencies': [declare_dependency(compile_args: '-DGOTRACE_COMMAND="@0@"'.format(gotrace_exe.full_path()))],
    },
  }
endif
