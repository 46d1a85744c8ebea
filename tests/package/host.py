"""A Python host on ctypes, with no struct: a blocking wait, and then a callback.

usage: host.py LIBRARY
"""
import ctypes as c
import json
import select
import sys

lib = c.CDLL(sys.argv[1])
P = c.c_void_p
Callback = c.CFUNCTYPE(None, P, P)

for name, result, arguments in [
    ("runtime_new", c.c_int, [P, c.POINTER(P)]),
    ("runtime_fd", c.c_int, [P]),
    ("runtime_dispatch", c.c_size_t, [P, c.c_int64]),
    ("runtime_close", None, [P]),
    ("caller_new", P, [P, P]),
    ("caller_close", None, [P]),
    ("call", P, [P, c.c_char_p, c.c_char_p, P]),
    ("call_answer", c.c_char_p, [P, P]),
    ("op_wait", c.c_int, [P]),
    ("op_then", c.c_int, [P, Callback, P]),
    ("op_release", None, [P]),
]:
    function = getattr(lib, "ew_" + name)
    function.restype, function.argtypes = result, arguments

runtime = P()
assert lib.ew_runtime_new(None, runtime) == 0
caller = lib.ew_caller_new(runtime, None)
opening = lib.ew_call(caller, b"local.open", None, None)
assert lib.ew_op_wait(opening) == 0
world = json.loads(lib.ew_call_answer(caller, opening))["handles"]["world"]
lib.ew_op_release(opening)

results = []
on_done = Callback(lambda op, _: results.append(json.loads(lib.ew_call_answer(caller, op))))
params = json.dumps({"handle": world, "command": "echo $((6 * 7))"}).encode()
assert lib.ew_op_then(lib.ew_call(caller, b"run", params, None), on_done, None) == 0
assert select.select([lib.ew_runtime_fd(runtime)], [], [], 60)[0]
assert lib.ew_runtime_dispatch(runtime, 0) == 1
print(results[0]["out"]["data"], end="")
lib.ew_caller_close(caller)
lib.ew_runtime_close(runtime)
