# Each folder lists its programs, which become bench/bench-NAME and get support/support.h:
#
#   bench_programs += {'encoder': {'sources': files('encoder.c'), 'dependencies': []}}
bench_programs = {}

subdir('decoder')
subdir('encoder')
subdir('reader')
subdir('writer')
subdir('synth')
subdir('timeline')
subdir('recorder')

bench_dep = declare_dependency(
  dependencies: gotrace_static_dep,
  link_with: static_library('bench-support', 'support/support.c'),
  include_directories: include_directories('.'),
)
foreach name, program : bench_programs
  executable('bench-' + name, program['sources'], dependencies: [bench_dep, program.get('dependencies', [])])
endforeach
