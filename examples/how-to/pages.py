"""Counts the page faults of touching 1,000 pages, through PAPI's own calls."""
import ctypes
import mmap

PAPI_VER_CURRENT = 0x07020000
PAPI_NULL = -1

papi = ctypes.CDLL("libpapi.so")
papi.PAPI_strerror.restype = ctypes.c_char_p


def check(result):
    if result < 0:
        raise RuntimeError(papi.PAPI_strerror(result).decode())


memory = mmap.mmap(-1, 1000 * mmap.PAGESIZE)
events = ctypes.c_int(PAPI_NULL)
count = ctypes.c_longlong()

check(papi.PAPI_library_init(PAPI_VER_CURRENT))
check(papi.PAPI_create_eventset(ctypes.byref(events)))
check(papi.PAPI_add_named_event(events, b"perf::PAGE-FAULTS"))
check(papi.PAPI_start(events))
for offset in range(0, len(memory), mmap.PAGESIZE):
    memory[offset] = 1
check(papi.PAPI_stop(events, ctypes.byref(count)))
print("perf::PAGE-FAULTS:", count.value)
