# The library once more, with the two edits that a made-up Go 1.99 needs. Its copy of the rows is found before the
# real one, since this folder's parent comes first among the includes.
sed = find_program('sed')
edited = []
foreach name : ['v2_rows.h', 'formats.c']
  edited += custom_target(
    input: ['release.sed', meson.project_source_root() / 'src/versions' / name], output: name,
    command: [sed, '-f', '@INPUT@'], capture: true,
  )
endforeach

with_new_release = static_library(
  'gotrace-1.99', edited[0], static_memory_sources + allocating_sources,
  include_directories: [include_directories('..'), public_includes, private_includes],
  dependencies: xxhash_dep, override_options: ['optimization=0'],
)
test(
  'versions-release',
  executable(
    'versions-release', 'release.c', '../support/files.c', '../support/run.c', edited, # Its formats.c takes the place of the library's.
    c_args: '-DTESTDATA="@0@"'.format(testdata_dir),
    include_directories: [include_directories('..'), public_includes, private_includes],
    link_with: with_new_release, dependencies: [cmocka_dep, xxhash_dep],
  ),
  suite: 'versions',
)
