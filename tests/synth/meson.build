test_programs += {
  'synth-generate': {'sources': files('generate.c'), 'dependencies': [codec_dep]},
  'synth-corners': {'sources': files('corners.c'), 'dependencies': [codec_dep]},
  'synth-mutate': {
    'sources': files('mutate.c') + billing_sources + billing_harness_sources,
    'dependencies': [codec_dep],
  },
}

if get_option('cli')
  synth_programs_dep = declare_dependency(
    compile_args: [
      '-DGOTRACE_COMMAND="@0@"'.format(gotrace_exe.full_path()),
      '-DBILLING="@0@"'.format(examples['billing'].full_path()),
    ],
  )
  foreach name : ['corpus', 'shrink']
    test_programs += {
      'synth-' + name: {
        'sources': files(name + '.c'),
        'dependencies': [codec_dep, synth_programs_dep],
        'depends': [gotrace_exe, examples['billing']],
      },
    }
  endforeach
endif
