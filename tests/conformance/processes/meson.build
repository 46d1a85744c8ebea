# conformance_groups += {'processes_NAME': files('NAME.c')}, for a file with EWT_GROUP(processes_NAME, ...)
