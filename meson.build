project(
  'gotrace', 'c',
  version: '1.1.0',
  license: 'MIT',
  meson_version: '>=1.0.0',
  default_options: ['c_std=c11', 'buildtype=release', 'warning_level=3', 'default_library=both'],
)

cc = meson.get_compiler('c')
add_project_arguments('-D_POSIX_C_SOURCE=200809L', '-D_FILE_OFFSET_BITS=64', language: 'c')
add_project_arguments(
  cc.get_supported_arguments(
    '-Wcast-qual', '-Wconversion', '-Wformat=2', '-Wimplicit-fallthrough', '-Wmissing-prototypes',
    '-Wshadow', '-Wstrict-prototypes', '-Wundef', '-Wvla', '-Wwrite-strings',
  ),
  language: 'c',
)

if get_option('fuzzers')
  add_project_arguments('-fsanitize=fuzzer-no-link', language: 'c')
  add_project_link_arguments('-fsanitize=fuzzer-no-link', language: 'c')
endif

fs = import('fs')
xxhash_dep = dependency('libxxhash')
public_includes = include_directories('include')
private_includes = include_directories('src')
testdata_dir = meson.current_source_dir() / 'testdata'

subdir('src')
if meson.is_subproject()
  subdir_done()
endif

# cli/ sets this. Tests and fuzz targets of the command ask get_option('cli') first.
gotrace_exe = []
if get_option('cli')
  subdir('cli')
  custom_target(
    'command-link',
    output: 'gotrace',
    command: ['ln', '-sf', gotrace_exe, '@OUTPUT@'],
    build_by_default: true,
  )
endif

cmocka_dep = dependency('cmocka', required: get_option('tests'))
if cmocka_dep.found()
  subdir('examples')
  subdir('tests')
  subdir('fuzz')
  subdir('bench')
endif
