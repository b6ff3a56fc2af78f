"""`compare_frames.py DRIVER` compares the frames that warpsan reads with those that Python gives."""

import asyncio
import ctypes
import sys
import threading

driver = ctypes.CDLL(sys.argv[1])
driver.FakePythonFrames.restype = ctypes.c_char_p
libc = ctypes.CDLL(None)
compared = []


def describe(frame):
    text = ""
    while frame is not None:
        text += f"{frame.f_code.co_filename}:{frame.f_lineno}:{frame.f_code.co_name}\n"
        frame = frame.f_back
    return text


def check(*_):
    compared.append((driver.FakePythonFrames().decode(), describe(sys._getframe())))


def in_thread(function):
    thread = threading.Thread(target=function)
    thread.start()
    thread.join()


class Object:
    def __init__(self):
        check()

    @property
    def attribute(self):
        return check()

    def __getitem__(self, key):
        check()


def generator():
    yield check()
    try:
        yield 1 / 0
    except ZeroDivisionError:
        check()


async def coroutine():
    await asyncio.sleep(0)
    check(
        check(),
    )


def every_kind_of_call():
    # Python specializes the code of a loop after a few turns.
    for _ in range(100):
        Object()[Object().attribute]
        sorted([1], key=check)
        [check() for _ in generator()]
    asyncio.run(coroutine())
    # Far and backward steps between lines, characters of each width, and code that is soon freed.
    for name in ["a", "é", "名", "𠀀"]:
        for gap in [0, 1, 200, 70000]:
            source = (
                f"def {name}():\n check({chr(10) * gap}check())\n check()\n{name}()"
            )
            exec(compile(source, f"/{name}/{gap}.py", "exec"), {"check": check})  # noqa: S102


def recurse(depth):
    return recurse(depth - 1) if depth else driver.FakePythonFrames().decode()


def _engine_run_backward(thread_name):
    """A thread with no Python frames takes the name of the one that starts it."""
    thread, text = ctypes.c_ulong(), ctypes.c_char_p()
    start = (ctypes.byref(thread), None, driver.FakePythonFrames, None)
    libc.prctl(15, thread_name)
    failed = libc.pthread_create(*start) or libc.pthread_join(
        thread, ctypes.byref(text)
    )
    libc.prctl(15, b"python")
    assert not failed
    return text.value.decode()


def backward():
    found, expected = _engine_run_backward(b"pt_autograd_0"), describe(sys._getframe())
    first, rest = found.split("\n", 1)
    assert first.endswith(":_engine_run_backward"), found
    compared.append((rest, expected))
    assert _engine_run_backward(b"other") == ""


def churn(stop):
    while not stop.is_set():
        threads = [
            threading.Thread(target=exec, args=("sum(range(99))", {})) for _ in range(4)
        ]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()


every_kind_of_call()
in_thread(every_kind_of_call)
assert recurse(300).count(":recurse\n") == 200
backward()
in_thread(backward)

# Threads come and go while the autograd thread looks for its caller. It may then miss it.
stop = threading.Event()
churner = threading.Thread(target=churn, args=(stop,))
churner.start()
for _ in range(200):
    found = _engine_run_backward(b"pt_autograd_0")
    assert found == "" or found.endswith(":<module>\n"), found
stop.set()
churner.join()

for found, expected in compared:
    assert found == expected, f"\n{found}\nis not\n{expected}"
print(len(compared), "stacks agree")
