cli_sources += files('announce.c', 'folder.c', 'hook.c', 'pipe.c', 'session.c', 'watch.c')
cli_commands += 'watch'

curl_dep = dependency('libcurl', version: '>=7.66', required: get_option('watch'))
if curl_dep.found()
  cli_sources += files('headers.c', 'http.c', 'libcurl.c', 'request.c')
  cli_deps += curl_dep.partial_dependency(compile_args: true, includes: true) # It is loaded, not linked.
else
  cli_sources += files('no_http.c')
endif
