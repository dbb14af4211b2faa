cli_sources += files('asm.c', 'assemble.c', 'literal.c', 'scanner.c')
cli_commands += 'asm'
