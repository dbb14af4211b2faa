cli_sources += files('folder.c', 'hook.c', 'pipe.c', 'session.c', 'watch.c')
cli_commands += 'watch'

curl_dep = dependency('libcurl', version: '>=7.66', required: get_option('watch'))
cli_sources += files(curl_dep.found() ? 'http.c' : 'no_http.c')
cli_deps += curl_dep
