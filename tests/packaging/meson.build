nm = find_program('nm').full_path()
static_lib = libgotrace.get_static_lib()
include_dir = meson.project_source_root() / 'include'

test(
  'no-allocator', find_program('no-allocator.sh'),
  args: [
    nm,
    static_library(
      'static-memory',
      objects: libgotrace.get_shared_lib().extract_objects(static_memory_sources),
    ),
  ],
  suite: 'packaging',
)
test('symbols', find_program('symbols.sh'), args: [nm, libgotrace.get_shared_lib(), static_lib], suite: 'packaging')
test('layers', find_program('layers.sh'), args: cc.cmd_array(), suite: 'packaging')

headers_test = find_program('headers.sh')
test('headers-c', headers_test, args: [include_dir, 'c', 'c11', cc.cmd_array()], suite: 'packaging')
cxx = find_program('c++', 'g++', 'clang++', required: false)
if cxx.found()
  test('headers-c++', headers_test, args: [include_dir, 'c++', 'c++11', cxx.full_path()], suite: 'packaging')
else
  test('headers-c++', skipped_test, args: 'a C++ compiler', suite: 'packaging')
endif

header_release = []
foreach part : ['MAJOR', 'MINOR', 'PATCH']
  header_release += cc.get_define(
    'GOTRACE_VERSION_' + part, prefix: '#include <gotrace/base.h>', include_directories: public_includes,
    args: '-DRELEASE=' + meson.project_version(), # Or meson would answer from its cache after a change.
  )
endforeach
assert('.'.join(header_release) == meson.project_version(), 'base.h and meson.build name different releases')
