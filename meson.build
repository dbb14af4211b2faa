project(
  'gotrace', 'c',
  version: '1.0.0',
  license: 'MIT',
  meson_version: '>=1.0.0',
  default_options: ['c_std=c11', 'buildtype=release', 'warning_level=3', 'default_library=both'],
)

cc = meson.get_compiler('c')
add_project_arguments('-D_POSIX_C_SOURCE=200809L', language: 'c')
add_project_arguments(
  cc.get_supported_arguments(
    '-Wcast-qual', '-Wconversion', '-Wformat=2', '-Wimplicit-fallthrough', '-Wmissing-prototypes',
    '-Wshadow', '-Wstrict-prototypes', '-Wundef', '-Wvla', '-Wwrite-strings',
  ),
  language: 'c',
)

xxhash_dep = dependency('libxxhash')
public_includes = include_directories('include')
private_includes = include_directories('src')

subdir('src')
subdir('cli')
subdir('examples')
subdir('fuzz')
subdir('tests')
subdir('bench')
