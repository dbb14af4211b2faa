# Go links the shared library, which a sanitizer's runtime would have to precede.
if get_option('b_sanitize') == 'none' and not meson.is_cross_build()
  go_env = {
    'PKG_CONFIG_PATH': meson.project_build_root() / 'meson-uninstalled',
    'LD_LIBRARY_PATH': meson.project_build_root() / 'src',
    'GOTRACE_COMMAND': gotrace_exe.full_path(),
  }
  go_tests = {'stream': ['19', 'Stream'], 'recorder': ['22', 'Recorder'], 'service': ['22', 'Service']}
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
      timeout: 900,
    )
  endforeach
endif
