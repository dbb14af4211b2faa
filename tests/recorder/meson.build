recording_dep = declare_dependency(
  link_with: static_library('test-recording', 'recording.c', 'scene.c', dependencies: test_dep),
)

foreach name : ['events', 'levels', 'mending', 'spans', 'streams', 'syntax', 'window']
  test_programs += {
    'recorder-' + name: {'sources': files(name + '.c'), 'dependencies': [recording_dep, reading_dep]},
  }
endforeach

if get_option('cli') and not meson.is_cross_build()
  test_programs += {
    'recorder-watch': {
      'sources': files('watch.c'),
      'dependencies': [
        declare_dependency(
          compile_args: [
            '-DGOTRACE_COMMAND="@0@"'.format(gotrace_exe.full_path()),
            '-DEXAMPLE="@0@"'.format(examples['tripwire'].full_path()),
          ],
        ),
      ],
      'depends': [gotrace_exe, examples['tripwire']],
    },
  }
endif
