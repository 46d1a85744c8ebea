"""Prints a package's generated file, from the output of `execworld schema` on stdin.

    python3 bindings/generate WRITER
"""
import json
import sys

import model
import to_node
import to_python

WRITERS = {
    "node": to_node.module,
    "python-types": to_python.types,
    "python-async-methods": to_python.async_api,
    "python-sync-methods": to_python.sync_api,
    "python-sync": to_python.sync_native,
}

print(WRITERS[sys.argv[1]](model.Catalogue(json.load(sys.stdin))))
