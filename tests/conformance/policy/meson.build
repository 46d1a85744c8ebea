# conformance_groups += {'policy_NAME': files('NAME.c')}, for a file with EWT_GROUP(policy_NAME, ...)
