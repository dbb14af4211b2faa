# Each folder appends to these. A command NAME is a `const struct command NAME_command` in the sources.
cli_sources = []
cli_deps = [gotrace_static_dep, dependency('zlib'), dependency('libzstd'), dependency('threads')]
cli_args = ['-D_XOPEN_SOURCE=700', '-D_FILE_OFFSET_BITS=64']
cli_commands = []

subdir('core')
subdir('commands')
subdir('filter')
subdir('redact')
subdir('asm')
subdir('timeline')
subdir('summary')
subdir('explain')
subdir('profile')
subdir('export')
subdir('watch')
subdir('synth')
subdir('fuzz')

command_list = ''
foreach name : cli_commands
  command_list += 'X(@0@)'.format(name)
endforeach

# All but main(), for tests and fuzz targets to link.
# Of the library's private headers they use only src/common, which knows nothing about traces.
cli_includes = [include_directories('.'), private_includes]
libcli = static_library(
  'gotrace-cli', cli_sources,
  c_args: cli_args + ['-DCOMMANDS=' + command_list],
  include_directories: cli_includes,
  dependencies: cli_deps,
)
gotrace_cli_dep = declare_dependency(
  link_with: libcli,
  compile_args: cli_args,
  include_directories: cli_includes,
  dependencies: cli_deps,
)

gotrace_exe = executable('gotrace', 'main.c', dependencies: gotrace_cli_dep, install: true)

# They come from running the command tables, which a cross build may be unable to do.
if meson.can_run_host_binaries()
  subdir('manual')
endif
