# conformance_groups += {'files_NAME': files('NAME.c')}, for a file with EWT_GROUP(files_NAME, ...)
