cli_sources += files('redact.c', 'redactor.c', 'stand_ins.c', 'standard.c', 'strings.c', 'uses.c')
cli_commands += ['redact', 'strings']
