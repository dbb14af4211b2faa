cli_sources += files('following.c', 'place.c')
