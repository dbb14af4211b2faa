# Each folder lists its programs, which see the public headers alone:
#
#   example_programs += {'sample': {'sources': files('sample.c')}}
#
# Tests find them as examples['sample'].
example_programs = {}

subdir('decoder')
subdir('encoder')
subdir('reader')
subdir('writer')
subdir('synth')
subdir('timeline')
subdir('recorder')

examples = {}
foreach name, program : example_programs
  examples += {name: executable(name, program['sources'], dependencies: [gotrace_static_dep, program.get('dependencies', [])])}
endforeach
