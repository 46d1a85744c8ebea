"""A Python host: ctypes on a threaded runtime, with a blocking wait and then a callback.

usage: host.py LIBRARY
"""
import ctypes as c
import select
import sys

lib = c.CDLL(sys.argv[1])
P = c.c_void_p
Callback = c.CFUNCTYPE(None, P, P)


# Only the leading fields that this program needs: `size` tells the library where they end.
class RunArgs(c.Structure):
    _fields_ = [("size", c.c_uint32), ("pty", c.c_uint32), ("command", c.c_char_p)]


class Output(c.Structure):
    _fields_ = [("size", c.c_uint32), ("eof", c.c_uint32), ("data", c.c_char_p)]


class RunResult(c.Structure):
    _fields_ = [("size", c.c_uint32), ("cause", c.c_uint32), ("status", P),
                ("out", c.POINTER(Output))]


for name, result, arguments in [
    ("runtime_new", c.c_int, [P, c.POINTER(P)]),
    ("runtime_fd", c.c_int, [P]),
    ("runtime_dispatch", c.c_size_t, [P, c.c_int64]),
    ("runtime_close", None, [P]),
    ("local_open", P, [P, P, P]),
    ("world_close", None, [P]),
    ("run", P, [P, c.POINTER(RunArgs), P]),
    ("op_wait", c.c_int, [P]),
    ("op_then", c.c_int, [P, Callback, P]),
    ("op_release", None, [P]),
    ("op_take_world", P, [P]),
    ("op_run", c.POINTER(RunResult), [P]),
]:
    function = getattr(lib, "ew_" + name)
    function.restype, function.argtypes = result, arguments

runtime = P()
assert lib.ew_runtime_new(None, runtime) == 0
opening = lib.ew_local_open(runtime, None, None)
assert lib.ew_op_wait(opening) == 0
world = lib.ew_op_take_world(opening)
lib.ew_op_release(opening)

outputs = []
on_done = Callback(lambda op, _: outputs.append(lib.ew_op_run(op).contents.out.contents.data))
args = RunArgs(size=c.sizeof(RunArgs), command=b"echo $((6 * 7))")
assert lib.ew_op_then(lib.ew_run(world, args, None), on_done, None) == 0
assert select.select([lib.ew_runtime_fd(runtime)], [], [], 60)[0]
assert lib.ew_runtime_dispatch(runtime, 0) == 1
sys.stdout.buffer.write(outputs[0])
lib.ew_world_close(world)
lib.ew_runtime_close(runtime)
