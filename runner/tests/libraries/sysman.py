"""Sysman through pyzes: the device has one or more of each part."""
# mypy: disable-error-code="import-not-found"

from ctypes import byref, c_uint32
from functools import partial

import pyzes

from cases import main


def enumerate_parts(parts: str) -> None:
    count, driver, device = c_uint32(1), (pyzes.zes_driver_handle_t * 1)(), (pyzes.zes_device_handle_t * 1)()
    assert pyzes.zesInit(0) == 0
    assert pyzes.zesDriverGet(byref(count), driver) == 0
    assert pyzes.zesDeviceGet(driver[0], byref(count), device) == 0
    count.value = 0
    assert getattr(pyzes, f"zesDeviceEnum{parts}")(device[0], byref(count), None) == 0
    assert count.value > 0


PARTS = ("MemoryModules", "EngineGroups", "FrequencyDomains", "PowerDomains", "TemperatureSensors")
main({parts: partial(enumerate_parts, parts) for parts in PARTS})
