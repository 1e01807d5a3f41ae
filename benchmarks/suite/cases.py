"""What the suite's groups share: the time and peak memory of each call, at two sizes."""

import warnings
from abc import ABC, abstractmethod
from typing import ClassVar

import fastid

SIZES = ["small", "large"]


class Cases(ABC):
    # Each call's name starts with the public one that it covers. It is given the group itself.
    CALLS: ClassVar = {}
    param_names = ("call", "size")
    repeat = (3, 5, 0.5)
    warmup_time = 0.02
    timeout = 300

    def __init_subclass__(cls):
        cls.params = (list(cls.CALLS), SIZES)

    @abstractmethod
    def prepare(self, call, large):
        """Sets the attributes that the calls read."""

    def setup(self, call, size):
        warnings.simplefilter("ignore", fastid.FastidWarning)
        if getattr(self, "_prepared", None) != (call, size):  # asv sets up before every sample
            self.prepare(call, size == "large")
            self._prepared = call, size

    def time_call(self, call, size):
        self.CALLS[call](self)

    def peakmem_call(self, call, size):
        self.CALLS[call](self)
