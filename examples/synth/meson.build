billing_sources = files('billing.c')
billing_harness_sources = files('billing_harness.c')
example_programs += {'billing': {'sources': billing_sources + files('billing_main.c')}}

# It has a bug to find, so it is not one of the project's own fuzz targets.
if get_option('fuzzers')
  executable(
    'billing-fuzzer', billing_sources + billing_harness_sources,
    dependencies: gotrace_static_dep,
    link_args: '-fsanitize=fuzzer',
  )
endif
