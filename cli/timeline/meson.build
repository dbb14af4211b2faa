cli_sources += files('following.c', 'place.c', 'skim.c', 'wait_reason.c')
