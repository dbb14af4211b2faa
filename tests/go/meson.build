test('go-generated', find_program('../../scripts/amalgamate'), args: '--check', suite: 'go')

# The package has its own copy of the library, which no sanitizer of this build would reach.
if get_option('b_sanitize') == 'none' and not meson.is_cross_build()
  go_env = {'GOTRACE_COMMAND': gotrace_exe.full_path(), 'GOTRACE_LIBRARY': libgotrace.get_shared_lib().full_path()}
  go_tests = {
    'stream': ['19', 'Stream'],
    'files': ['19', '(File|Writer|Synth)'],
    'recorder': ['22', 'Recorder'],
    'service': ['22', 'Service'],
  }
  if curl_dep.found()
    go_tests += {'watch': ['22', 'Watch']}
  else
    test('go-watch', skipped_test, args: 'libcurl', suite: 'go')
  endif
  foreach name, args : go_tests
    test(
      'go-' + name, find_program('run.sh'),
      args: args,
      env: go_env,
      suite: 'go',
      depends: [gotrace_exe, libgotrace.get_shared_lib()],
      # The first compiles the library into Go's cache, and the others find it there.
      priority: name == 'stream' ? 1 : -1,
      timeout: 900,
    )
  endforeach
endif
