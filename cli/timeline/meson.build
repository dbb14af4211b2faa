cli_sources += files('following.c', 'place.c', 'wait_reason.c')
