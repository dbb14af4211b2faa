cli_sources += files('blame.c', 'board.c', 'case.c', 'fuzz.c', 'runner.c', 'samples.c', 'signature.c', 'study.c')
cli_commands += ['fuzz']
