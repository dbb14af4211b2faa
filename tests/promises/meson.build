stored = find_program('stored.py')
names = find_program('names.py')
shared_lib = libgotrace.get_shared_lib()

# Not test_dep, which would bring today's headers and the static library.
program_dep = declare_dependency(
  link_with: [
    shared_lib,
    static_library('promise-support', '../support/files.c', '../support/guard.c', '../support/run.c',
                   dependencies: cmocka_dep, c_args: '-DTESTDATA="@0@"'.format(testdata_dir)),
  ],
  include_directories: include_directories('..'),
  dependencies: cmocka_dep,
)

if get_option('cli') and not meson.is_cross_build()
  test('promise-today-flags', stored, args: ['flags', gotrace_exe, meson.current_source_dir()], suite: 'promises')
endif

# Each C program is built on the headers of its release and of every later one.
programs = {}
foreach release : fs.read('releases.txt').split() + ['today']
  if fs.exists(release / 'program.c')
    programs += {release: files(release / 'program.c')}
  endif
  headers = release == 'today' ? public_includes : include_directories(release / 'include')
  foreach origin, source : programs
    name = 'promise-@0@-c-on-headers-of-@1@'.format(origin, release)
    test(name, executable(name, source, include_directories: headers, dependencies: program_dep), suite: 'promises',
         timeout: 300)
  endforeach
  if release == 'today'
    break
  endif

  prefix = 'promise-@0@-'.format(release)
  folder = meson.current_source_dir() / release
  test(prefix + 'layout', names, args: ['layout', folder, cc.cmd_array()], suite: 'promises', timeout: 300)
  test(prefix + 'names-used', names, args: ['used', folder], suite: 'promises')
  if get_option('cli') and not meson.is_cross_build()
    foreach check : ['traces', 'texts', 'events', 'json', 'statuses']
      test(prefix + check, stored, args: [check, gotrace_exe, folder], suite: 'promises', timeout: 900)
    endforeach
  endif
  if is_variable('go_env') and fs.is_dir(release / 'go')
    test(prefix + 'go', find_program('run-go.sh'), args: [folder / 'go'], priority: -1,
         suite: 'promises', timeout: 900)
  endif
endforeach
