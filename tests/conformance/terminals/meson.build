# conformance_groups += {'terminals_NAME': files('NAME.c')}, for a file with EWT_GROUP(terminals_NAME, ...)
