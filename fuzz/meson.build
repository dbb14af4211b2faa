# Each folder lists its targets, which define LLVMFuzzerTestOneInput (see fuzz.h):
#
#   fuzz_targets += {'reader': {'sources': files('reader.c'), 'seeds': ['damaged'], 'mutator': true}}
#
# corpus/NAME holds small inputs and every finding. Optional keys:
#   dependencies  more to link
#   seeds         folders of testdata/ to start from, beside the corpus
#   mutator       true if the input is a trace, to link `fuzz_mutator_sources` (LLVMFuzzerCustomMutator)
#
# With -Dfuzzers=true a target is a libFuzzer program, for scripts/fuzz. Otherwise it gets replay.c for a main,
# and a test replays its corpus and seeds.
fuzz_targets = {}
fuzz_mutator_sources = []

subdir('decoder')
subdir('encoder')
subdir('reader')
subdir('writer')
subdir('synth')
subdir('timeline')
subdir('recorder')

fuzz_dep = declare_dependency(
  dependencies: gotrace_static_dep,
  include_directories: [private_includes, include_directories('.')],
)
input_lines = []
foreach name, target : fuzz_targets
  inputs = fs.is_dir('corpus' / name) ? [meson.current_source_dir() / 'corpus' / name] : []
  foreach folder : target.get('seeds', [])
    inputs += testdata_dir / folder
  endforeach
  dependencies = [fuzz_dep, target.get('dependencies', [])]

  if get_option('fuzzers')
    mutator = target.get('mutator', false) ? fuzz_mutator_sources : []
    executable(
      'fuzz-' + name, target['sources'], mutator,
      dependencies: dependencies,
      link_args: '-fsanitize=fuzzer',
    )
    input_lines += name
    foreach folder : inputs
      input_lines += name + ' ' + folder
    endforeach
  else
    replay = executable('fuzz-' + name, target['sources'], 'replay.c', dependencies: dependencies)
    test('fuzz-' + name, replay, args: inputs, suite: 'fuzz', timeout: 300)
  endif
endforeach
if get_option('fuzzers')
  configure_file(input: 'inputs.txt.in', output: 'inputs.txt', configuration: {'LINES': '\n'.join(input_lines)})
endif
