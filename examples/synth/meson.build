billing_sources = files('billing.c')
billing_harness_sources = files('billing_harness.c')
example_programs += {'billing': {'sources': billing_sources + files('billing_main.c')}}
