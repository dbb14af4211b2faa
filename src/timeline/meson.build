allocating_sources += files('copies.c', 'follow.c', 'spans.c', 'timeline.c')
