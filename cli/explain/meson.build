cli_sources += files(
  'causes.c', 'choices.c', 'explain.c', 'instances.c', 'json.c', 'listing.c', 'past.c', 'path.c', 'phrases.c', 'rereading.c',
  'selector.c', 'story.c', 'telling.c', 'words.c',
)
cli_commands += ['explain']
