# The fuzz target links this too.
transcript_dep = declare_dependency(
  link_with: static_library(
    'transcript', 'transcript.c', dependencies: gotrace_static_dep, include_directories: private_includes,
  ),
  include_directories: include_directories('.'),
)
agree_dep = declare_dependency(
  link_with: static_library('agree', 'agree.c', dependencies: test_dep),
  dependencies: transcript_dep,
)
foreach name : ['calls', 'cuts', 'damage', 'event', 'formats', 'refusals', 'traces', 'values']
  test_programs += {'decoder-' + name: {'sources': files(name + '.c'), 'dependencies': agree_dep}}
endforeach

# A test that runs under an emulator cannot start another program of its kind.
if not meson.is_cross_build()
  test_programs += {
    'decoder-example': {
      'sources': files('example.c'),
      'dependencies': declare_dependency(compile_args: '-DSAMPLE_PROGRAM="@0@"'.format(examples['sample'].full_path())),
      'depends': examples['sample'],
    },
  }
endif
