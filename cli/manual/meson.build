describe = executable(
  'describe', 'completions.c', 'describe.c', 'man.c',
  dependencies: gotrace_cli_dep,
)

described = {}
foreach form, place : {
  'man': ['gotrace.1', get_option('mandir') / 'man1'],
  'bash': ['gotrace', get_option('datadir') / 'bash-completion' / 'completions'],
  'zsh': ['_gotrace', get_option('datadir') / 'zsh' / 'site-functions'],
  'fish': ['gotrace.fish', get_option('datadir') / 'fish' / 'vendor_completions.d'],
}
  described += {
    form: custom_target(
      'gotrace-' + form,
      output: place[0],
      command: [describe, form],
      capture: true,
      install: true,
      install_dir: place[1],
    ),
  }
endforeach
