"""Waits for the GPU, whichever framework has used it."""

import ctypes
import os


def synchronize() -> None:
    """Returns once the process's GPU work is done, and so once warpsan has reported on it.

    It starts neither CUDA nor a context. A kernel's fault is left for warpsan to report.
    """
    try:
        driver = ctypes.CDLL("libcuda.so.1", mode=os.RTLD_NOLOAD)
    except OSError:
        return
    devices = ctypes.c_int(0)
    if driver.cuDeviceGetCount(ctypes.byref(devices)) != 0:
        return
    for device in range(devices.value):
        _synchronize_primary_context(driver, device)
    # The program may have made a context of its own.
    driver.cuCtxSynchronize()


def _synchronize_primary_context(driver: ctypes.CDLL, device: int) -> None:
    flags, active, context = ctypes.c_uint(0), ctypes.c_int(0), ctypes.c_void_p()
    driver.cuDevicePrimaryCtxGetState(device, ctypes.byref(flags), ctypes.byref(active))
    if (
        not active.value
        or driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), device) != 0
    ):
        return
    if driver.cuCtxPushCurrent_v2(context) == 0:
        driver.cuCtxSynchronize()
        driver.cuCtxPopCurrent_v2(ctypes.byref(context))
    driver.cuDevicePrimaryCtxRelease_v2(device)
