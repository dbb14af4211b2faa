# For any test: encoder/walker.h, the independent check of framing, and encoder/codec.h.
codec_dep = declare_dependency(
  link_with: static_library('test-codec', 'codec.c', 'walker.c', dependencies: test_dep),
)

test_programs += {
  'encoder-build': {'sources': files('build.c'), 'dependencies': [codec_dep]},
  'encoder-framing': {'sources': files('framing.c'), 'dependencies': [codec_dep]},
  'encoder-roundtrip': {'sources': files('roundtrip.c'), 'dependencies': [codec_dep]},
  'encoder-output': {'sources': files('output.c'), 'dependencies': [codec_dep]},
}

if not meson.is_cross_build()
  test_programs += {
    'encoder-example': {
      'sources': files('example.c'),
      'dependencies': [
        codec_dep,
        declare_dependency(compile_args: '-DEXAMPLE="@0@"'.format(examples['handmade'].full_path())),
      ],
      'depends': [examples['handmade']],
    },
  }
endif

if get_option('cli')
  test_programs += {
    'encoder-asm': {
      'sources': files('asm.c'),
      'dependencies': [
        codec_dep,
        declare_dependency(compile_args: '-DGOTRACE_COMMAND="@0@"'.format(gotrace_exe.full_path())),
      ],
      'depends': [gotrace_exe],
    },
  }
endif
