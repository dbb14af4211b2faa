# Each folder lists its cmocka programs, and may call test() itself for anything else:
#
#   test_programs += {
#     'encoder-framing': {'sources': files('framing.c')},
#     'cli-asm': {'sources': files('asm.c'), 'dependencies': [command_dep], 'depends': [gotrace_exe]},
#   }
#
# A program gets cmocka, the static library, its private headers and support/support.h.
test_programs = {}

test_base_dep = declare_dependency(
  dependencies: [gotrace_static_dep, cmocka_dep],
  include_directories: [private_includes, include_directories('.')],
  compile_args: '-DTESTDATA="@0@"'.format(testdata_dir),
)
test_dep = declare_dependency(
  dependencies: test_base_dep,
  link_with: static_library(
    'test-support', files('support/files.c', 'support/guard.c', 'support/ledger.c', 'support/random.c', 'support/run.c'),
    dependencies: test_base_dep,
  ),
)

# Stands in for a test that lacks a tool, so that the gap shows.
skipped_test = find_program('support/skip.sh')

subdir('decoder')
subdir('encoder')
subdir('reader')
subdir('writer')
subdir('synth')
subdir('timeline')
subdir('recorder')
subdir('versions')
subdir('packaging')

if get_option('cli')
  # Defines GOTRACE_COMMAND, the path of the built command.
  command_dep = declare_dependency(
    compile_args: '-DGOTRACE_COMMAND="@0@"'.format(meson.project_build_root() / 'cli' / 'gotrace'),
  )
  subdir('cli')
  subdir('profile')
  subdir('explain')
  subdir('summary')
  subdir('export')
  subdir('go')
endif
subdir('promises')

foreach name, program : test_programs
  test(
    name,
    executable(name, program['sources'], dependencies: [test_dep, program.get('dependencies', [])]),
    suite: name.split('-')[0],
    depends: program.get('depends', []),
    timeout: 300,
  )
endforeach
