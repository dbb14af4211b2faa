# The layers that must link no allocator are kept apart, so that a test can look at their objects.
static_memory_sources = []
allocating_sources = []

subdir('common')
subdir('versions')
subdir('event')
subdir('decoder')
subdir('encoder')
subdir('generation')
subdir('model')
subdir('reader')
subdir('writer')
subdir('timeline')
subdir('recorder')
subdir('synth')

version_script = meson.current_source_dir() / 'gotrace.map'
libgotrace = both_libraries(
  'gotrace', static_memory_sources + allocating_sources,
  include_directories: [public_includes, private_includes],
  dependencies: xxhash_dep,
  gnu_symbol_visibility: 'hidden',
  link_args: cc.get_supported_link_arguments('-Wl,--version-script=' + version_script),
  link_depends: version_script,
  version: meson.project_version(),
  install: true,
)
install_subdir('../include/gotrace', install_dir: get_option('includedir'))
import('pkgconfig').generate(libgotrace, description: 'Reads and writes Go execution traces')

gotrace_static_dep = declare_dependency(
  link_with: libgotrace.get_static_lib(),
  include_directories: public_includes,
  dependencies: xxhash_dep,
)

# What a parent project gets from dependency('gotrace').
gotrace_dep = get_option('default_library') == 'static' ? gotrace_static_dep : declare_dependency(
  link_with: libgotrace.get_shared_lib(),
  include_directories: public_includes,
)
meson.override_dependency('gotrace', gotrace_dep)
